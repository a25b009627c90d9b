import type { AlertKind } from "./schemas";

/** A condition that holds now, of one source, model or destination, or of the disk. */
export interface Finding {
  kind: AlertKind;
  subjectId: number;
  /** Tells apart the subjects that share an id: a source's models. */
  subjectName?: string;
  /** It takes more to start an alert than to keep one open, so that none flaps at a threshold. */
  starts: boolean;
  title: string;
  detail: string;
  path: string;
}

export const MINUTE_MS = 60_000;
export const HOUR_MS = 60 * MINUTE_MS;
export const DAY_MS = 24 * HOUR_MS;

export const utcMinute = (time: Date) => `${time.toISOString().slice(0, 16).replace("T", " ")} UTC`;
