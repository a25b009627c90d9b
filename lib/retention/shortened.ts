import type { Ages } from "./schemas";

/** The ages by which a change would have more deleted than before. */
export function shortenedAges(before: Ages, change: Partial<Ages>): (keyof Ages)[] {
  return (["bodyDays", "jobDays", "fileDays"] as const).filter(
    (name) => (change[name] ?? Number.POSITIVE_INFINITY) < (before[name] ?? Number.POSITIVE_INFINITY),
  );
}
