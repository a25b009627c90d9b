import { PREFERENCE_COOKIES, type Preference } from "@/lib/common/first-view";
import { useFirstView } from "./first-view";
import { browserTimeZone } from "./time-range";
import { useBrowserValue } from "./use-browser-value";

const YEAR_SECONDS = 365 * 86_400;

export function remember(name: Preference, value: string): void {
  // biome-ignore lint/suspicious/noDocumentCookie: the Cookie Store API needs HTTPS, and Landfall is also reached on a LAN
  document.cookie = `${PREFERENCE_COOKIES[name]}=${encodeURIComponent(value)}; path=/; max-age=${YEAR_SECONDS}; samesite=lax`;
}

function recall(name: Preference): string | undefined {
  const cookies = new URLSearchParams(document.cookie.replaceAll("; ", "&"));
  return cookies.get(PREFERENCE_COOKIES[name]) ?? undefined;
}

/** What this browser chose last. */
export function useRemembered(name: Preference) {
  const { preferences } = useFirstView();
  return useBrowserValue(() => recall(name), preferences[name]);
}

/** The viewer's zone, on the server as in the browser. */
export function useTimeZone(): string {
  const { preferences } = useFirstView();
  return useBrowserValue(browserTimeZone, preferences.timeZone ?? "UTC");
}
