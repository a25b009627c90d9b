import { tzOffset } from "@date-fns/tz/tzOffset";
import { millisecondsInDay } from "date-fns/constants";

/** All times are in milliseconds. A clock time is what a zone's clocks show, counted as if it were UTC. */

export const zoneOffset = (time: number, timeZone: string) =>
  Math.round(tzOffset(timeZone, new Date(time)) * 60_000);

/** The first instant at which the zone's clocks show `clockTime` or later. */
export function instantAt(clockTime: number, timeZone: string): number {
  const candidates = [-millisecondsInDay, millisecondsInDay].map(
    (shift) => clockTime - zoneOffset(clockTime + shift, timeZone),
  );
  if (candidates[0] === candidates[1]) return Math.min(...candidates);
  return Math.min(...candidates.filter((time) => time + zoneOffset(time, timeZone) >= clockTime));
}
