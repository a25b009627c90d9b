const HOUR_MS = 3_600_000;
const DAY_MS = 24 * HOUR_MS;
const MAX_TICKS = 7;
/** A label that starts later would be cut off. */
const LAST_PLACE = 0.93;

export const DAY = { month: "short", day: "numeric" } as const;
export const CLOCK = { hour: "numeric", minute: "2-digit" } as const;

export const isMidnight = (time: Date) => time.getHours() === 0 && time.getMinutes() === 0;

/** The first that is shorter than the whole axis applies. A tick stands only where its label is exactly true. */
const SCALES = [
  { over: 300 * DAY_MS, format: { ...DAY, year: "numeric" } as const, isRound: isMidnight },
  { over: 3 * DAY_MS, format: DAY, isRound: isMidnight },
  { over: 12 * HOUR_MS, format: { ...DAY, ...CLOCK }, isRound: (time: Date) => time.getMinutes() === 0 },
  { over: HOUR_MS / 2, format: CLOCK, isRound: (time: Date) => time.getMinutes() % 5 === 0 },
  { over: 0, format: CLOCK, isRound: () => true },
];

/** `place` runs from 0 to 1. */
export function axisTicks(buckets: { from: string; to: string }[]): { place: number; label: string }[] {
  const span = Date.parse(buckets.at(-1)?.to ?? "") - Date.parse(buckets[0]?.from ?? "");
  const scale = SCALES.find(({ over }) => span > over);
  if (!scale) return [];
  const round = buckets
    .map(({ from }, index) => ({ place: index / buckets.length, time: new Date(from) }))
    .filter(({ place, time }) => place <= LAST_PLACE && scale.isRound(time));
  const every = Math.ceil(round.length / MAX_TICKS);
  return round
    .filter((_, index) => index % every === 0)
    .map(({ place, time }) => ({ place, label: time.toLocaleString(undefined, scale.format) }));
}
