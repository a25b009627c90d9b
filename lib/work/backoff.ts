interface Backoff {
  firstSeconds: number;
  longestSeconds: number;
}

const JITTER = 0.15;

/** The wait after this many failures in a row. It doubles each time, and is never less than the other side asked for. */
export function backoffSeconds(
  { firstSeconds, longestSeconds }: Backoff,
  failures: number,
  retryAfterSeconds: number | null = null,
  random = Math.random(),
): number {
  const doubled = Math.min(firstSeconds * 2 ** (failures - 1), longestSeconds / (1 + JITTER));
  return Math.max(doubled * (1 - JITTER + 2 * JITTER * random), retryAfterSeconds ?? 0);
}
