"use client";

import { Select } from "@/components/ui/form";
import { formatTimeInput } from "@/components/ui/format";
import { useClock, useIsBrowser } from "@/components/ui/relative-time";
import { localMidnight, RANGE_NAMES, RANGES } from "@/components/ui/time-range";
import { fullIsoTime } from "@/lib/common/time-text";
import { given, type JobFilterState } from "./use-job-filter";

const DAYS_OFFERED = 8;
const WEEKDAY = new Intl.DateTimeFormat("en-US", { weekday: "long", month: "short", day: "numeric" });

/** As a `date` input holds it. */
const dayAt = (time: Date) => formatTimeInput(time).slice(0, 10);

/** The filter for one day on the viewer's clock. A blank day is any time. */
export const rangeOfDay = (day: string) => ({
  range: null,
  from: given(localMidnight(day)?.toJSON() ?? ""),
  to: given(localMidnight(day, 1)?.toJSON() ?? ""),
});

/** The day that a filter covers, if it covers exactly one. */
export function dayOf({ range, from, to }: JobFilterState["values"]): string | undefined {
  const [start, end] = [from, to].map(([time = ""]) => Date.parse(fullIsoTime(time)));
  if (range || !start) return undefined;
  const day = dayAt(new Date(start));
  return localMidnight(day)?.getTime() === start && localMidnight(day, 1)?.getTime() === end
    ? day
    : undefined;
}

interface TimeChoiceProps {
  filter: JobFilterState;
  onCustom: () => void;
  className: (isSet: unknown) => string;
}

export function TimeChoice({ filter: { values, set }, onCustom, className }: TimeChoiceProps) {
  const isBrowser = useIsBrowser();
  const today = useClock((now) => (isBrowser ? dayAt(new Date(now)) : ""));
  const days = Array.from({ length: DAYS_OFFERED }, (_, back) => localMidnight(today, -back) ?? []).flat();
  const isCustom = values.from.length + values.to.length > 0;
  const chosen =
    values.range ?? days.map(dayAt).find((day) => day === dayOf(values)) ?? (isCustom ? "custom" : "");

  function choose(value: string) {
    const range = RANGE_NAMES.find((name) => name === value);
    if (value === "custom") onCustom();
    else set(range ? { range, from: null, to: null } : rangeOfDay(value));
  }

  return (
    <Select
      aria-label="Time range"
      value={chosen}
      onChange={(event) => choose(event.target.value)}
      className={className(chosen)}
    >
      <option value="">Any time</option>
      {RANGE_NAMES.map((name) => (
        <option key={name} value={name}>
          {RANGES[name].label}
        </option>
      ))}
      <option value="custom">Custom range</option>
      <optgroup label="One day">
        {days.map((day, back) => (
          <option key={dayAt(day)} value={dayAt(day)}>
            {WEEKDAY.format(day)}
            {[" (today)", " (yesterday)"][back]}
          </option>
        ))}
      </optgroup>
    </Select>
  );
}
