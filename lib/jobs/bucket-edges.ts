import { instantAt, zoneOffset } from "@/lib/common/zone-time";

const MINUTE = 60_000;
const DAY = 1440;
const MAX_BUCKETS = 100;

/** In minutes. */
const STEPS = [1, 5, 15, 30, 60, 180, 360, 720, DAY, 7 * DAY, 28 * DAY, 364 * DAY];
/** Weeks start here. */
const A_MONDAY = Date.UTC(1970, 0, 5);

interface EdgeOptions {
  from: number;
  to: number;
  timeZone: string;
  finestMinutes: number;
}

/** Boundaries on the zone's own hours and midnights, from one at or before `from` to one at or after `to`. */
export function bucketEdges({ from, to, timeZone, finestMinutes }: EdgeOptions): number[] {
  const fits = (minutes: number) =>
    minutes >= finestMinutes && (to - from) / (minutes * MINUTE) <= MAX_BUCKETS;
  const step = (STEPS.find(fits) ?? Math.ceil((to - from) / MINUTE / DAY / MAX_BUCKETS) * DAY) * MINUTE;
  const offset = zoneOffset(from, timeZone);

  let clockTime = Math.floor((from + offset - A_MONDAY) / step) * step + A_MONDAY;
  // Short steps ignore a change of the clocks, which would skip or repeat some of them.
  const edgeAt = (time: number) => (step <= 60 * MINUTE ? time - offset : instantAt(time, timeZone));
  const edges = [edgeAt(clockTime)];
  for (let edge = from; edge < to; ) {
    clockTime += step;
    edge = edgeAt(clockTime);
    if (edge > (edges.at(-1) ?? edge)) edges.push(edge);
  }
  return edges;
}
