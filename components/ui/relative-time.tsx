"use client";

import { useSyncExternalStore } from "react";
import { fullIsoTime } from "@/lib/common/time-text";
import { formatDuration, formatLocalTime } from "./format";

const listeners = new Set<() => void>();
let timer: ReturnType<typeof setInterval> | undefined;

function subscribe(listener: () => void) {
  if (listeners.size === 0) {
    timer = setInterval(() => {
      for (const notify of listeners) notify();
    }, 1_000);
  }
  listeners.add(listener);
  return () => {
    listeners.delete(listener);
    if (listeners.size === 0) clearInterval(timer);
  };
}

/** Follows the clock, and renders again only when what `read` returns has changed. */
export function useClock<Value extends string | number | boolean>(read: (now: number) => Value): Value {
  const snapshot = () => read(Math.floor(Date.now() / 1000) * 1000);
  return useSyncExternalStore(subscribe, snapshot, snapshot);
}

/** False on the server and while its HTML is taken over, since its clock and zone are not the viewer's. */
export const useIsBrowser = () =>
  useSyncExternalStore(
    subscribe,
    () => true,
    () => false,
  );

/** Gives words for a time in the page's URL: read as the API reads it, and shown on the viewer's clock. */
export function useFilterTime() {
  const isBrowser = useIsBrowser();
  return (text: string) => {
    const time = fullIsoTime(text);
    return isBrowser && /^\d{4}-/.test(time) && Date.parse(time) >= 0 ? formatLocalTime(time) : text;
  };
}

function relative(elapsed: number): string {
  if (Math.abs(elapsed) < 2_000) return "just now";
  return elapsed > 0 ? `${formatDuration(elapsed)} ago` : `in ${formatDuration(-elapsed)}`;
}

const LOCAL = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "long" });

const DAY_MS = 86_400_000;
const DAY = { month: "short", day: "numeric" } as const;
const DAY_AND_HOUR = new Intl.DateTimeFormat("en-US", {
  ...DAY,
  hour: "2-digit",
  minute: "2-digit",
  hourCycle: "h23",
});
const DAY_AND_YEAR = new Intl.DateTimeFormat("en-US", { ...DAY, year: "numeric" });

/** `time` is an ISO time, past or future. With `dated`, one that is over a day old shows its date. */
export function RelativeTime({ time, dated }: { time: string; dated?: boolean }) {
  const date = new Date(time);
  const text = useClock((now) => {
    const elapsed = now - date.getTime();
    if (!dated || elapsed < DAY_MS) return relative(elapsed);
    return (elapsed < 300 * DAY_MS ? DAY_AND_HOUR : DAY_AND_YEAR).format(date);
  });
  const utc = date.toISOString().replace("T", " ").replace("Z", " UTC");
  return (
    <time
      dateTime={time}
      title={`${LOCAL.format(date)}\n${utc}`}
      className="whitespace-nowrap tabular-nums"
      suppressHydrationWarning
    >
      {text}
    </time>
  );
}
