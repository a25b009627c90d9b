"use client";

import clsx from "clsx";
import { type PointerEvent, useState } from "react";
import { OUTCOME_COLOURS } from "@/components/jobs/histogram-bars";
import { Choice, Choices } from "@/components/ui/choices";
import { formatCount, formatExactUsd, formatUsd } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { formatTime } from "@/components/ui/time-format";
import { type CalendarUnit, periodsBetween, shiftPeriod } from "@/lib/usage/calendar";
import type { UsageFigures, UsageRow } from "@/lib/usage/schemas";
import { totalOf } from "./figures";
import { periodText } from "./periods";
import { useUsage } from "./use-usage";
import type { UsageView } from "./use-usage-view";
import { valueTicks } from "./value-axis";

/** A longer range is drawn by month. */
const MOST_DAYS = 100;
const MOST_LABELS = 8;

const HATCHED =
  "bg-[repeating-linear-gradient(135deg,var(--pending)_0_1.5px,var(--accent-soft)_1.5px_5px)] inset-ring inset-ring-pending";

interface Measure {
  label: string;
  /** From the bottom up. */
  series: { name: string; look: string; value: (row: UsageFigures) => number }[];
  format: (value: number) => string;
  formatTick: (value: number) => string;
  finestStep: number;
}

const MEASURES = {
  spend: {
    label: "Spend",
    series: [
      { name: "Cost", look: "bg-pending", value: (row) => row.costUsd },
      { name: "Estimate", look: HATCHED, value: (row) => row.estimatedUsd },
    ],
    format: formatUsd,
    formatTick: (value) => formatExactUsd(value).replace(/\.00$/, ""),
    finestStep: 0.0001,
  },
  jobs: {
    label: "Jobs",
    series: (["failed", "canceled", "completed", "pending"] as const).map((outcome) => ({
      name: outcome,
      look: OUTCOME_COLOURS[outcome],
      value: (row: UsageFigures) => row[outcome],
    })),
    format: formatCount,
    formatTick: formatCount,
    finestStep: 1,
  },
} satisfies Record<string, Measure>;

const Swatch = ({ look }: { look: string }) => (
  <span className={clsx("size-2.5 shrink-0 rounded-xs", look)} />
);

interface BarsProps {
  unit: CalendarUnit;
  periods: string[];
  rows: UsageRow[];
  measure: Measure;
}

function Bars({
  unit,
  periods,
  rows,
  measure: { label, series, format, formatTick, finestStep },
}: BarsProps) {
  const [pointed, setPointed] = useState(-1);
  const bars = periods.map((name) => ({
    name,
    row: totalOf(rows.filter(({ group }) => group[unit] === name)),
  }));
  const highest = Math.max(
    0,
    ...bars.map(({ row }) => series.reduce((sum, { value }) => sum + value(row), 0)),
  );
  const ticks = valueTicks(highest || 1, finestStep);
  const percent = (value: number) => `${(value / (ticks.at(-1) ?? 1)) * 100}%`;
  const labelEvery = Math.ceil(bars.length / MOST_LABELS);
  const shown = bars[pointed];

  function point({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    setPointed(Math.floor(((clientX - left) / width) * bars.length));
  }

  return (
    <div className="flex select-none gap-2 pt-3 text-xs">
      <div
        aria-hidden
        className="flex h-44 flex-col-reverse justify-between text-right text-muted tabular-nums"
      >
        {ticks.map((tick) => (
          <span key={tick} className="leading-0">
            {formatTick(tick)}
          </span>
        ))}
      </div>
      <div className="relative min-w-0 flex-1">
        <div
          role="img"
          aria-label={`${label} by ${unit}. The highest is ${format(highest)}. Group the table by ${unit} for each value.`}
          className="relative flex h-44 touch-pan-y"
          onPointerDown={point}
          onPointerMove={point}
          // A finger leaves as soon as it is lifted.
          onPointerLeave={(event) => event.pointerType === "mouse" && setPointed(-1)}
        >
          {ticks.map((tick) => (
            <div key={tick} style={{ bottom: percent(tick) }} className="absolute inset-x-0 border-t" />
          ))}
          {bars.map(({ name, row }, index) => (
            <div
              key={name}
              className={clsx(
                "relative flex min-w-0 flex-1 flex-col-reverse items-center",
                index === pointed && "bg-ink/5",
              )}
            >
              {series
                .filter(({ value }) => value(row) > 0)
                .map(({ name, look, value }) => (
                  <div
                    key={name}
                    style={{ height: percent(value(row)) }}
                    className={clsx("min-h-px w-3/4 max-w-16 last:rounded-t-xs", look)}
                  />
                ))}
            </div>
          ))}
        </div>
        <div aria-hidden className="flex h-5 items-end text-muted">
          {bars.map(({ name }, index) => (
            <span key={name} className="flex min-w-0 flex-1 justify-center whitespace-nowrap">
              {index % labelEvery === 0 && (
                <span className={clsx(bars.length > 3 && (index / labelEvery) % 2 === 1 && "max-md:hidden")}>
                  {formatTime(name, unit === "day" ? "day" : "shortMonth", "UTC")}
                </span>
              )}
            </span>
          ))}
        </div>
        {shown && (
          <div
            role="tooltip"
            style={
              pointed < bars.length / 2
                ? { left: `min(${((pointed + 1) / bars.length) * 100}%, 100% - 11rem)` }
                : { right: `min(${(1 - pointed / bars.length) * 100}%, 100% - 11rem)` }
            }
            className="pointer-events-none absolute top-0 z-10 min-w-44 whitespace-nowrap rounded-md border bg-surface px-2.5 py-1.5 shadow-md"
          >
            <p className="mb-1 font-medium">{periodText(shown.name)}</p>
            {series.map(({ name, look, value }) => (
              <p key={name} className="flex items-center gap-1.5">
                <Swatch look={look} /> {name}
                <span className="ml-auto pl-4 tabular-nums">{format(value(shown.row))}</span>
              </p>
            ))}
            {shown.row.costUnknown > 0 && (
              <p className="mt-1 text-muted">
                Cost unknown for {formatCount(shown.row.costUnknown)} of {formatCount(shown.row.jobs)}
              </p>
            )}
          </div>
        )}
      </div>
    </div>
  );
}

export function UsageChart({ view }: { view: UsageView }) {
  const { first, last = view.today } = view.days;
  const days = first && last < shiftPeriod(first, MOST_DAYS) ? periodsBetween(first, last) : null;
  const unit = days ? "day" : "month";
  const query = useUsage(view, [unit]);
  const hasNoAmount = query.data?.data.every(({ jobs, costUnknown }) => jobs === costUnknown);
  const measure: Measure = MEASURES[view.chart ?? (hasNoAmount ? "jobs" : "spend")];

  return (
    <Card className="flex min-h-72 flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-4 gap-y-2">
        <h2 className="font-semibold">
          {measure.label} by {unit}
        </h2>
        <div className="flex flex-wrap gap-x-3 text-muted text-xs max-sm:order-last max-sm:w-full">
          {measure.series.map(({ name, look }) => (
            <span key={name} className="flex items-center gap-1.5">
              <Swatch look={look} /> {name}
            </span>
          ))}
        </div>
        <div className="ml-auto">
          <Choices label="Chart">
            {(["spend", "jobs"] as const).map((chart) => (
              <Choice key={chart} isChosen={MEASURES[chart] === measure} onClick={() => view.set({ chart })}>
                {MEASURES[chart].label}
              </Choice>
            ))}
          </Choices>
        </div>
      </div>
      <Loaded query={query}>
        {({ data }) => {
          const [oldest, newest] = [data[0]?.group.month, data.at(-1)?.group.month];
          const periods = days ?? (oldest && newest ? periodsBetween(oldest, newest) : []);
          return <Bars unit={unit} periods={periods} rows={data} measure={measure} />;
        }}
      </Loaded>
    </Card>
  );
}
