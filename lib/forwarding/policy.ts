export const REQUEST_TIMEOUT_MS = 15_000;
export const GIVE_UP_AFTER = "interval '3 days'";

const FIRST_RETRY_SECONDS = 5;
const JITTER = 0.15;
/** A little under an hour, which leaves time to notice that a retry is due. */
const LONGEST_WAIT_SECONDS = 3590;

/** After this many failures in a row, a destination's untried forwards go one at a time. Retries keep their times. */
export const FAILURES_BEFORE_PROBING = 20;

/**
 * How often a retry is brought forward because the destination answered something else. A forward that
 * still fails is itself the trouble: it keeps to its own backoff, and says nothing about the destination.
 */
export const MAX_EARLY_RETRIES = 2;

/** The wait after the `failures`th failure in a row. */
export function backoffSeconds(failures: number, random = Math.random()): number {
  const base = Math.min(FIRST_RETRY_SECONDS * 2 ** (failures - 1), LONGEST_WAIT_SECONDS / (1 + JITTER));
  return base * (1 - JITTER + 2 * JITTER * random);
}

/** Reads Retry-After, as seconds or as a date. Zero if it is absent or unreadable. */
export function retryAfterSeconds(header: string | undefined, now = Date.now()): number {
  const text = header?.trim() ?? "";
  const seconds = /^\d+(\.\d+)?$/.test(text) ? Number(text) : (Date.parse(text) - now) / 1000;
  return seconds > 0 ? Math.min(seconds, LONGEST_WAIT_SECONDS) : 0;
}
