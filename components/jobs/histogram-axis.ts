import { plural } from "@/components/ui/format";
import { formatTime } from "@/components/ui/time-format";

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
const DAY_MS = 24 * HOUR_MS;
/** A later label would have to stand beside its time. */
const LAST_PLACE = 0.97;

interface Span {
  from: string;
  to: string;
}

const MIDNIGHT = /00:00/;
const isAt = (clock: RegExp, time: string, timeZone: string) =>
  clock.test(formatTime(time, "minute", timeZone));

/** The first that is shorter than the whole axis applies. A tick stands only where its label is exactly true. */
const SCALES = [
  { over: 300 * DAY_MS, round: MIDNIGHT, most: 4, dayStyle: "date" },
  { over: 3 * DAY_MS, round: MIDNIGHT, most: 7, dayStyle: "day" },
  { over: 36 * HOUR_MS, round: /(00|12):00/, most: 7, dayStyle: "day" },
  { over: 12 * HOUR_MS, round: /(00|06|12|18):00/, most: 7, dayStyle: "day" },
  { over: 3 * HOUR_MS, round: /:00/, most: 7, dayStyle: "day" },
  { over: HOUR_MS / 2, round: /[05]$/, most: 7, dayStyle: "day" },
  { over: 0, round: /./, most: 7, dayStyle: "day" },
] as const;

/** `place` runs from 0 to 1. */
export function axisTicks(buckets: Span[], timeZone: string) {
  const span = Date.parse(buckets.at(-1)?.to ?? "") - Date.parse(buckets[0]?.from ?? "");
  const scale = SCALES.find(({ over }) => span > over);
  if (!scale) return [];
  const round = buckets
    .map(({ from }, index) => ({ place: index / buckets.length, time: from }))
    .filter(({ place, time }) => place <= LAST_PLACE && isAt(scale.round, time, timeZone));
  const every = Math.ceil(round.length / scale.most);
  return round
    .filter((_, index) => index % every === 0)
    .map(({ place, time }) => ({
      place,
      label: formatTime(time, isAt(MIDNIGHT, time, timeZone) ? scale.dayStyle : "minute", timeZone),
    }));
}

/** "Jan 4", "Jan 4 – Jan 6" or "Jan 4, 09:00 – 12:00". */
export function spanText({ from, to }: Span, timeZone: string): string {
  const [firstDay, lastDay] = [from, Date.parse(to) - 1].map((time) => formatTime(time, "day", timeZone));
  if (isAt(MIDNIGHT, from, timeZone) && isAt(MIDNIGHT, to, timeZone))
    return [...new Set([firstDay, lastDay])].join(" – ");
  const end = formatTime(to, firstDay === lastDay ? "minute" : "dayMinute", timeZone);
  return `${formatTime(from, "dayMinute", timeZone)} – ${end}`;
}

/** What one bar covers: "hour", "3 hours". The range may cut the outer ones short, and a change of clocks one more. */
export function barLength(buckets: Span[]): string {
  const lengths = buckets.map(({ from, to }) => Date.parse(to) - Date.parse(from)).sort((a, b) => a - b);
  const usual = lengths[Math.floor(lengths.length / 2)] ?? 0;
  const [unit, name] =
    usual >= DAY_MS - HOUR_MS
      ? [DAY_MS, "day"]
      : usual % HOUR_MS === 0
        ? [HOUR_MS, "hour"]
        : [MINUTE_MS, "minute"];
  const count = Math.round(usual / unit);
  return count > 1 ? plural(count, name) : name;
}
