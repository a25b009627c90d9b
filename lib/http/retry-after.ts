/** A little under an hour, which leaves time to notice that a retry is due. */
export const LONGEST_WAIT_SECONDS = 3590;

/** Reads Retry-After, as seconds or as a date. Null if it is absent, unreadable or past. */
export function retryAfterSeconds(header: string | null | undefined, now = Date.now()): number | null {
  const text = header?.trim() ?? "";
  const seconds = /^\d+(\.\d+)?$/.test(text) ? Number(text) : (Date.parse(text) - now) / 1000;
  return seconds > 0 ? Math.min(seconds, LONGEST_WAIT_SECONDS) : null;
}
