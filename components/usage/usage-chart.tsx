"use client";

import { BarChart } from "@/components/chart/bar-chart";
import { JOBS, Legend, type Measure, SPEND } from "@/components/chart/measures";
import { Choice, Choices } from "@/components/ui/choices";
import { formatCount, plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { formatTime } from "@/components/ui/time-format";
import { type CalendarUnit, periodsBetween, shiftPeriod } from "@/lib/usage/calendar";
import type { UsageFigures, UsageRow } from "@/lib/usage/schemas";
import { totalOf } from "./figures";
import { periodText } from "./periods";
import type { UsageView } from "./use-usage-view";

/** A longer range is drawn by month. */
const MOST_DAYS = 100;
const MOST_LABELS = { day: 8, month: 6 };
const LABELS = { spend: "Spend", jobs: "Jobs" };

export function chartUnit({ days: { first, last }, today }: UsageView): CalendarUnit {
  return first && (last ?? today) < shiftPeriod(first, MOST_DAYS) ? "day" : "month";
}

/** `rows` are grouped by `chartUnit`, and undefined until they have been read. */
export function UsageChart({ view, rows }: { view: UsageView; rows: UsageRow[] | undefined }) {
  const unit = chartUnit(view);
  const [first, last] =
    unit === "day"
      ? [view.days.first, view.days.last ?? view.today]
      : [rows?.[0]?.group.month, rows?.at(-1)?.group.month];
  const bars = (rows && first && last ? periodsBetween(first, last) : []).map((name) => ({
    name,
    ...totalOf(rows?.filter(({ group }) => group[unit] === name) ?? []),
  }));
  const hasNoAmount = rows?.every(({ jobs, costUnknown }) => jobs === costUnknown);
  const chosen = view.chart ?? (hasNoAmount ? "jobs" : "spend");
  const measure: Measure<UsageFigures> = chosen === "jobs" ? JOBS : SPEND;
  const title = `${LABELS[chosen]} by ${unit}`;
  const every = Math.ceil(bars.length / MOST_LABELS[unit]);
  const times = bars
    .map(({ name }, index) => ({ name, place: (index + 0.5) / bars.length }))
    .filter((_, index) => index % every === 0)
    .map(({ name, place }) => ({
      place,
      label: formatTime(name, unit === "day" ? "day" : "shortMonth", "UTC"),
    }));

  return (
    <Card className="flex flex-col gap-1 py-3">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-1">
        <h2 className="font-semibold tracking-tight">{title}</h2>
        <div className="max-sm:order-last max-sm:w-full">
          <Legend series={measure.series} />
        </div>
        <Choices label="Chart" className="ml-auto">
          {(["spend", "jobs"] as const).map((chart) => (
            <Choice key={chart} isChosen={chart === chosen} onClick={() => view.set({ chart })}>
              {LABELS[chart]}
            </Choice>
          ))}
        </Choices>
      </div>
      <BarChart<(typeof bars)[number]>
        label={title}
        rows={bars}
        measure={measure}
        height={120}
        times={times}
        titleOf={({ name }) => periodText(name)}
        noteOf={({ costUnknown, jobs }) =>
          chosen === "spend" &&
          costUnknown > 0 &&
          `Cost unknown for ${formatCount(costUnknown)} of ${plural(jobs, "job")}`
        }
      />
    </Card>
  );
}
