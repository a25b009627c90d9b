import { processWide } from "./process-wide";

/** Gives the reply to a GET, or undefined if there is none in time. It never rejects. */
export type Reader = (url: string) => Promise<unknown>;

/**
 * A page's props go to the browser, so they cannot carry credentials to the components that the server
 * renders. They carry a ticket to a reader that waits here, which is of no use outside this process.
 */
export const waitingReaders = () => processWide("firstViewReaders", () => new Map<string, Reader>());

/** The cookies in which a browser tells the server how to draw its pages. */
export const PREFERENCE_COOKIES = { timeZone: "landfall.time-zone", columns: "landfall.columns" };
export type Preference = keyof typeof PREFERENCE_COOKIES;

export interface FirstView {
  ticket: string | null;
  /** When the server drew the page. */
  now: number;
  preferences: Partial<Record<Preference, string>>;
}
