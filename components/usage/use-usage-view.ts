import { parseAsArrayOf, parseAsBoolean, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useJobFilter } from "@/components/jobs/use-job-filter";
import { useTimeZone } from "@/components/ui/preferences";
import { useClock } from "@/components/ui/relative-time";
import { fullIsoTime } from "@/lib/common/time-text";
import { periodAt } from "@/lib/usage/calendar";
import { type FilterQuery, groupNamed, MAX_GROUP_NAMES } from "@/lib/usage/groups";
import { daysOf, PERIOD_NAMES, PERIODS, type PeriodName, rangeBetween } from "./periods";

const PARSERS = {
  period: parseAsStringLiteral(PERIOD_NAMES).withDefault("this-month"),
  by: parseAsArrayOf(parseAsString).withDefault(["model"]),
  /** A column's name, after a minus if the largest come first. */
  sort: parseAsString,
  chart: parseAsStringLiteral(["spend", "jobs"]),
  exact: parseAsBoolean.withDefault(false),
};

const timeIn = (texts: string[] | undefined) => (texts?.[0] ? Date.parse(fullIsoTime(texts[0])) : Number.NaN);

export type UsageView = ReturnType<typeof useUsageView>;

/** All that the page keeps in its URL. A time range among the job filters takes the place of the period. */
export function useUsageView() {
  const jobFilter = useJobFilter();
  const [{ period, by, sort, chart, exact }, set] = useQueryStates(PARSERS, { history: "push" });
  const timeZone = useTimeZone();
  const today = useClock((now) => periodAt("day", now, timeZone));

  const { from, ...others } = jobFilter.pinned;
  const isCustom = Boolean(from || others.to);
  const [first, last] = PERIODS[period].ends(today);
  const filter: FilterQuery = isCustom
    ? { ...others, ...(from && { from: [from].flat() }) }
    : { ...others, ...rangeBetween(first, last, timeZone) };

  return {
    jobFilter,
    /** With the period as `from` and `to`. */
    filter,
    timeZone,
    today,
    period: isCustom ? null : period,
    days: daysOf({ from: timeIn(filter.from), to: timeIn(filter.to) }, timeZone),
    by: [...new Set(by.flatMap((name) => groupNamed(name) ?? []))].slice(0, MAX_GROUP_NAMES),
    sort,
    chart,
    exact,
    set,
    setPeriod(name: PeriodName) {
      jobFilter.set({ from: null, to: null, range: null });
      set({ period: name });
    },
    setDays(firstDay: string, lastDay: string) {
      jobFilter.set({ ...rangeBetween(firstDay, lastDay, timeZone), range: null });
      set({ period: null });
    },
  };
}
