"use client";

import { Select } from "@/components/ui/form";
import { useTimeZone } from "@/components/ui/preferences";
import { useClock } from "@/components/ui/relative-time";
import { formatTime } from "@/components/ui/time-format";
import { midnightOf, RANGE_NAMES, RANGES } from "@/components/ui/time-range";
import { fullIsoTime } from "@/lib/common/time-text";
import { periodAt, shiftPeriod } from "@/lib/usage/calendar";
import { given, type JobFilterState } from "./use-job-filter";

const DAYS_OFFERED = 8;

/** The filter for one day on the viewer's clock. A blank day is any time. */
export const rangeOfDay = (day: string, timeZone: string) => ({
  range: null,
  from: given(midnightOf(day, timeZone)?.toJSON() ?? ""),
  to: given(midnightOf(day, timeZone, 1)?.toJSON() ?? ""),
});

/** The day that a filter covers, if it covers exactly one. */
export function dayOf({ range, from, to }: JobFilterState["values"], timeZone: string): string | undefined {
  const [start, end] = [from, to].map(([time = ""]) => Date.parse(fullIsoTime(time)));
  if (range || !start) return undefined;
  const day = periodAt("day", start, timeZone);
  const isWhole =
    midnightOf(day, timeZone)?.getTime() === start && midnightOf(day, timeZone, 1)?.getTime() === end;
  return isWhole ? day : undefined;
}

interface TimeChoiceProps {
  filter: JobFilterState;
  onCustom: () => void;
  className: (isSet: unknown) => string;
}

export function TimeChoice({ filter: { values, set }, onCustom, className }: TimeChoiceProps) {
  const timeZone = useTimeZone();
  const today = useClock((now) => periodAt("day", now, timeZone));
  const days = Array.from({ length: DAYS_OFFERED }, (_, back) => shiftPeriod(today, -back));
  const isCustom = values.from.length + values.to.length > 0;
  const chosen =
    values.range ?? days.find((day) => day === dayOf(values, timeZone)) ?? (isCustom ? "custom" : "");

  function choose(value: string) {
    const range = RANGE_NAMES.find((name) => name === value);
    if (value === "custom") onCustom();
    else set(range ? { range, from: null, to: null } : rangeOfDay(value, timeZone));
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
          <option key={day} value={day}>
            {formatTime(day, "weekday", "UTC")}
            {[" (today)", " (yesterday)"][back]}
          </option>
        ))}
      </optgroup>
    </Select>
  );
}
