import { zoneOffset } from "@/lib/common/zone-time";

/** The server and every browser must spell a time alike, and they differ in how they join a date to a time. */
const words = (options: Intl.DateTimeFormatOptions) => {
  let format: Intl.DateTimeFormat | undefined;
  return (clock: Date) => {
    format ??= new Intl.DateTimeFormat("en-US", { ...options, timeZone: "UTC" });
    return format.format(clock);
  };
};
const day = words({ month: "short", day: "numeric" });
const date = words({ month: "short", day: "numeric", year: "numeric" });
const minute = (clock: Date) => clock.toISOString().slice(-13, -8);
const second = (clock: Date) => clock.toISOString().slice(-13, -5);

const STYLES = {
  /** Jan 4 */
  day,
  /** Jan 4, 2027 */
  date,
  /** Monday, Jan 4 */
  weekday: words({ weekday: "long", month: "short", day: "numeric" }),
  /** Jan 2027 */
  shortMonth: words({ month: "short", year: "numeric" }),
  /** January 2027 */
  month: words({ month: "long", year: "numeric" }),
  /** 14:05 */
  minute,
  /** 14:05:09 */
  second,
  dayMinute: (clock: Date) => `${day(clock)}, ${minute(clock)}`,
  dateMinute: (clock: Date) => `${date(clock)}, ${minute(clock)}`,
  dateSecond: (clock: Date) => `${date(clock)}, ${second(clock)}`,
  /** As a `datetime-local` input holds it. */
  input: (clock: Date) => clock.toISOString().slice(0, -8),
};
export type TimeStyle = keyof typeof STYLES;

/** A time as the zone's clocks show it. In a component, `useFormatTime` supplies the viewer's zone. */
export function formatTime(time: string | number | Date, style: TimeStyle, timeZone: string): string {
  const instant = new Date(time).getTime();
  const clock = new Date(instant + zoneOffset(instant, timeZone));
  return Number.isNaN(clock.getTime()) ? "" : STYLES[style](clock);
}
