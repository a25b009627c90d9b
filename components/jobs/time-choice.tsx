"use client";

import { FilterSelect } from "@/components/ui/filter-select";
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
}

export function TimeChoice({ filter: { values, set }, onCustom }: TimeChoiceProps) {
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
    <FilterSelect
      label="Time range"
      any="Any time"
      value={chosen}
      onChange={choose}
      options={[
        ...RANGE_NAMES.map((name) => ({ value: name, text: RANGES[name].label })),
        { value: "custom", text: "Custom range" },
        ...days.map((day, back) => ({
          value: day,
          text: ["Today", "Yesterday"][back] ?? formatTime(day, "weekday", "UTC"),
        })),
      ]}
    />
  );
}
