import type { Outcome } from "./words";

const TIE_BREAK: Record<Outcome, number> = { pending: 0, canceled: 1, failed: 2, completed: 3 };
/** Above any time that a provider can state, yet small enough for the sum to stay exact. */
const TERMINAL = 2 ** 51;

/**
 * A job's state comes from its highest-ranked event: terminal above progress, then the later above the
 * earlier (no time is the earliest), then completed above failed above canceled.
 */
export function eventRank(outcome: Outcome, occurredAt: Date | null): number {
  const time = occurredAt ? occurredAt.getTime() + 1 : 0;
  return (outcome === "pending" ? 0 : TERMINAL) + time * 4 + TIE_BREAK[outcome];
}
