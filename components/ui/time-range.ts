/** The choices of time range. Days begin at the viewer's own midnight. */
export const RANGES = {
  "1h": { label: "Last hour", start: (now: number) => floorTo(now, 1) - 3_600_000 },
  "24h": { label: "Last 24 hours", start: (now: number) => floorTo(now, 15) - 24 * 3_600_000 },
  "7d": { label: "Last 7 days", start: (now: number) => midnight(now, 6) },
  "30d": { label: "Last 30 days", start: (now: number) => midnight(now, 29) },
  "90d": { label: "Last 90 days", start: (now: number) => midnight(now, 89) },
};

export const RANGE_NAMES = Object.keys(RANGES) as (keyof typeof RANGES)[];

function floorTo(time: number, minutes: number): number {
  return time - (time % (minutes * 60_000));
}

function midnight(now: number, daysBack: number): number {
  const today = new Date(now);
  return new Date(today.getFullYear(), today.getMonth(), today.getDate() - daysBack).getTime();
}

/** The start of a day as a `date` input holds it, or of a later one, on the viewer's clock. */
export function localMidnight(day: string, daysLater = 0): Date | undefined {
  const noon = Date.parse(`${day}T12:00`);
  return Number.isNaN(noon) ? undefined : new Date(midnight(noon, -daysLater));
}

export const rangeStart = (range: keyof typeof RANGES, now: number) =>
  new Date(RANGES[range].start(now)).toISOString();

export const viewerTimeZone = () => Intl.DateTimeFormat().resolvedOptions().timeZone;

/** The API has no `range`: this puts the range's present start in its place. */
export function pinRange<Filter extends { range?: unknown }>({ range, ...filter }: Filter) {
  const name = RANGE_NAMES.find((known) => known === range);
  return name ? { ...filter, from: rangeStart(name, Date.now()) } : filter;
}
