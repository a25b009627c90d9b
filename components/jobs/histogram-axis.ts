import { formatTime } from "@/components/ui/time-format";

const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MAX_TICKS = 7;
/** A label that starts later would be cut off. */
const LAST_PLACE = 0.93;

const endsWith = (ending: RegExp) => (time: string, timeZone: string) =>
  ending.test(formatTime(time, "minute", timeZone));

export const isMidnight = endsWith(/00:00/);

/** The first that is shorter than the whole axis applies. A tick stands only where its label is exactly true. */
const SCALES = [
  { over: 300 * DAY_MS, style: "date", isRound: isMidnight },
  { over: 3 * DAY_MS, style: "day", isRound: isMidnight },
  { over: 12 * HOUR_MS, style: "dayMinute", isRound: endsWith(/00$/) },
  { over: HOUR_MS / 2, style: "minute", isRound: endsWith(/[05]$/) },
  { over: 0, style: "minute", isRound: () => true },
] as const;

/** `place` runs from 0 to 1. */
export function axisTicks(buckets: { from: string; to: string }[], timeZone: string) {
  const span = Date.parse(buckets.at(-1)?.to ?? "") - Date.parse(buckets[0]?.from ?? "");
  const scale = SCALES.find(({ over }) => span > over);
  if (!scale) return [];
  const round = buckets
    .map(({ from }, index) => ({ place: index / buckets.length, time: from }))
    .filter(({ place, time }) => place <= LAST_PLACE && scale.isRound(time, timeZone));
  const every = Math.ceil(round.length / MAX_TICKS);
  return round
    .filter((_, index) => index % every === 0)
    .map(({ place, time }) => ({ place, label: formatTime(time, scale.style, timeZone) }));
}
