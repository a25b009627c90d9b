import { instantAt, zoneOffset } from "@/lib/common/zone-time";

/**
 * Days and months in a time zone, named like 2027-01-31 and 2027-01. Postgres is never given the zone: it
 * reads some names, such as CET and +02:00, differently from JavaScript.
 */
export type CalendarUnit = "day" | "month";

const NAME_LENGTHS = { day: 10, month: 7 };

const nameOf = (unit: CalendarUnit, clockTime: number) =>
  new Date(clockTime).toISOString().slice(0, NAME_LENGTHS[unit]);

export const periodAt = (unit: CalendarUnit, time: number, timeZone: string) =>
  nameOf(unit, time + zoneOffset(time, timeZone));

/** The name of the day or month that is `steps` after the one named. */
export function shiftPeriod(name: string, steps: number): string {
  const clock = new Date(name);
  return name.length === NAME_LENGTHS.day
    ? nameOf("day", clock.setUTCDate(clock.getUTCDate() + steps))
    : nameOf("month", clock.setUTCMonth(clock.getUTCMonth() + steps));
}

export const periodStart = (name: string, timeZone: string) =>
  new Date(instantAt(Date.parse(name), timeZone));

export const periodRange = (name: string, timeZone: string) => ({
  from: periodStart(name, timeZone),
  to: periodStart(shiftPeriod(name, 1), timeZone),
});

/** From `first` to `last`, with both. */
export function periodsBetween(first: string, last: string): string[] {
  const names = [];
  for (let name = first; name <= last; name = shiftPeriod(name, 1)) names.push(name);
  return names;
}
