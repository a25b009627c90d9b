"use client";

import { useSyncExternalStore } from "react";
import { fullIsoTime } from "@/lib/common/time-text";
import { useFirstView } from "./first-view";
import { formatDuration } from "./format";
import { useTimeZone } from "./preferences";
import { formatTime, type TimeStyle } from "./time-format";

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
  const drawnAt = useFirstView().now;
  const at = (now: number) => read(Math.floor(now / 1000) * 1000);
  return useSyncExternalStore(
    subscribe,
    () => at(Date.now()),
    () => at(drawnAt),
  );
}

/** Gives a function that spells a time on the viewer's clock. */
export function useFormatTime() {
  const timeZone = useTimeZone();
  return (time: string | number | Date, style: TimeStyle = "dateMinute") => formatTime(time, style, timeZone);
}

/** Gives words for a time in the page's URL: read as the API reads it, and shown on the viewer's clock. */
export function useFilterTime() {
  const format = useFormatTime();
  return (text: string) => {
    const time = fullIsoTime(text);
    return /^\d{4}-/.test(time) && Date.parse(time) >= 0 ? format(time) : text;
  };
}

const DAY_MS = 86_400_000;

/** `time` is an ISO time, past or future. One that is over a day old shows its date. */
export function RelativeTime({ time }: { time: string }) {
  const timeZone = useTimeZone();
  const text = useClock((now) => {
    const elapsed = now - Date.parse(time);
    if (elapsed >= DAY_MS) return formatTime(time, elapsed < 300 * DAY_MS ? "dayMinute" : "date", timeZone);
    if (Math.abs(elapsed) < 2_000) return "just now";
    return elapsed > 0 ? `${formatDuration(elapsed)} ago` : `in ${formatDuration(-elapsed)}`;
  });
  return (
    <time dateTime={time} title={exactTime(time, timeZone)} className="whitespace-nowrap tabular-nums">
      {text}
    </time>
  );
}

/** For a tooltip: on the viewer's clock, and in UTC as logs have it. */
export const exactTime = (time: string, timeZone: string) =>
  `${formatTime(time, "dateSecond", timeZone)}\n${new Date(time).toISOString().replace("T", " ").replace("Z", " UTC")}`;
