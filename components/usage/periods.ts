import { formatTime } from "@/components/ui/time-format";
import { periodAt, periodRange, shiftPeriod } from "@/lib/usage/calendar";

const month = (back: number) => (today: string) => {
  const name = shiftPeriod(today.slice(0, 7), -back);
  return [name, name] as const;
};
const days = (count: number) => (today: string) => [shiftPeriod(today, 1 - count), today] as const;

/** Each gives its first and last day or month. */
export const PERIODS = {
  "this-month": { label: "This month", ends: month(0) },
  "last-month": { label: "Last month", ends: month(1) },
  "7d": { label: "7 days", ends: days(7) },
  "30d": { label: "30 days", ends: days(30) },
};

export type PeriodName = keyof typeof PERIODS;
export const PERIOD_NAMES = Object.keys(PERIODS) as PeriodName[];

/** As the filters `from` and `to`. */
export const rangeBetween = (first: string, last: string, timeZone: string) => ({
  from: [periodRange(first, timeZone).from.toISOString()],
  to: [periodRange(last, timeZone).to.toISOString()],
});

/** "Jan 31, 2027" or "January 2027". */
export const periodText = (name: string) => formatTime(name, name.length > 7 ? "date" : "month", "UTC");

/** The first and last day that a range touches. An end that is open, or is no time, has none. */
export function daysOf({ from, to }: { from: number; to: number }, timeZone: string) {
  const dayAt = (time: number) => (time >= 0 ? periodAt("day", time, timeZone) : undefined);
  return { first: dayAt(from), last: dayAt(to - 1) };
}
