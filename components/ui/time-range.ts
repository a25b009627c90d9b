import { periodAt, periodStart, shiftPeriod } from "@/lib/usage/calendar";

const floorTo = (time: number, minutes: number) => time - (time % (minutes * 60_000));

const days = (count: number) => (now: number, timeZone: string) =>
  periodStart(shiftPeriod(periodAt("day", now, timeZone), 1 - count), timeZone).getTime();

/** The choices of time range. Days begin at the viewer's own midnight. */
export const RANGES = {
  "1h": { label: "Last hour", start: (now: number) => floorTo(now, 1) - 3_600_000 },
  "24h": { label: "Last 24 hours", start: (now: number) => floorTo(now, 15) - 24 * 3_600_000 },
  "7d": { label: "Last 7 days", start: days(7) },
  "30d": { label: "Last 30 days", start: days(30) },
  "90d": { label: "Last 90 days", start: days(90) },
};

export const RANGE_NAMES = Object.keys(RANGES) as (keyof typeof RANGES)[];

/** The start of a day as a `date` input holds it, or of a later one. */
export function midnightOf(day: string, timeZone: string, daysLater = 0): Date | undefined {
  const isDay = /^\d{4}-\d\d-\d\d$/.test(day) && !Number.isNaN(Date.parse(day));
  return isDay ? periodStart(shiftPeriod(day, daysLater), timeZone) : undefined;
}

export const rangeStart = (range: keyof typeof RANGES, now: number, timeZone: string) =>
  new Date(RANGES[range].start(now, timeZone)).toISOString();

let knownZone: string | undefined;

/** For code that runs only in the browser. A component asks `useTimeZone`. */
export function browserTimeZone(): string {
  knownZone ??= Intl.DateTimeFormat().resolvedOptions().timeZone;
  return knownZone;
}

/** The API has no `range`: this puts the range's start in its place. */
export function pinRange<Filter extends { range?: unknown }>(
  { range, ...filter }: Filter,
  now: number,
  timeZone: string,
) {
  const name = RANGE_NAMES.find((known) => known === range);
  return name ? { ...filter, from: rangeStart(name, now, timeZone) } : filter;
}
