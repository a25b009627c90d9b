export const TOLERANCE_SECONDS = 300;

export function unixSeconds(time: Date): number {
  return Math.floor(time.getTime() / 1000);
}

/** Digits only: `Number` alone would also take `1e9` and `0x10`. */
export function isTimestamp(text: string | undefined): text is string {
  return text !== undefined && /^\d{1,19}$/.test(text);
}

export function clockFault(
  timestamp: string,
  receivedAt: Date,
): "timestamp_too_old" | "timestamp_in_future" | null {
  const age = unixSeconds(receivedAt) - Number(timestamp);
  if (age > TOLERANCE_SECONDS) return "timestamp_too_old";
  return age < -TOLERANCE_SECONDS ? "timestamp_in_future" : null;
}

/** These reasons are given only to a request whose signature is right. */
export function isClockFault(reason: string): boolean {
  return reason === "timestamp_too_old" || reason === "timestamp_in_future";
}
