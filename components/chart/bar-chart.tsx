"use client";

import clsx from "clsx";
import type { ReactNode } from "react";
import { Button } from "@/components/ui/button";
import { barPaths } from "./bar-paths";
import { type Measure, Swatch } from "./measures";
import { useMarkedBars } from "./use-marked-bars";
import { valueTicks } from "./value-axis";

/** A lower chart has fewer ticks, and no room to spare above its highest bar. */
const ROOMY_HEIGHT = 100;
const LABELS_ON_A_PHONE = 4;

interface BarChartProps<Row> {
  /** For those who cannot see it. */
  label: string;
  /** One for each bar. */
  rows: Row[];
  measure: Measure<Row>;
  /** Of the bars, in pixels. */
  height: number;
  /** The labels of the time axis. `place` runs from 0 to 1. */
  times: { place: number; label: string }[];
  /** Heads the values of the marked bars. */
  titleOf: (first: Row, last: Row) => string;
  noteOf?: (row: Row) => ReactNode;
  /** Lets a bar be clicked, and several be dragged across. */
  onPick?: (first: Row, last: Row) => void;
}

const sum = (values: number[]) => values.reduce((total, value) => total + value, 0);
const percent = (share: number) => `${(share * 100).toFixed(2)}%`;

function TimeAxis({ times }: Pick<BarChartProps<unknown>, "times">) {
  return (
    <div
      aria-hidden
      className={clsx(
        "relative h-5 *:absolute *:bottom-0 *:-translate-x-1/2 *:whitespace-nowrap",
        times.length > LABELS_ON_A_PHONE && "@max-sm:*:even:hidden",
      )}
    >
      {times.map(({ place, label }) => (
        <span key={place} style={{ left: `min(${percent(place)}, 100% - ${label.length / 2 - 1}ch)` }}>
          {label}
        </span>
      ))}
    </div>
  );
}

/** Stacked bars over time. Each series is one path, so the markup is small however many bars there are. */
export function BarChart<Row>(props: BarChartProps<Row>) {
  const { label, rows, measure, height, times, titleOf, noteOf, onPick } = props;
  const { series, format, formatTick, finestStep } = measure;
  const { marked, isTapped, pick, plot } = useMarkedBars(
    rows.length,
    onPick && ((first, last) => onPick(rows[first] as Row, rows[last] as Row)),
  );

  const stacks = rows.map((row) => series.map(({ value }) => value(row)));
  const highest = Math.max(0, ...stacks.map(sum));
  const isRoomy = height >= ROOMY_HEIGHT;
  const round = valueTicks(highest || 1, finestStep, isRoomy ? 4 : 3);
  const top = (isRoomy ? round.at(-1) : highest) || 1;
  const ticks = rows.length > 0 ? round.filter((tick) => tick <= top) : [0];
  const paths = barPaths(stacks, top, height);

  const shown = marked ? rows.slice(marked[0], marked[1] + 1) : [];
  const [first, last] = [shown[0], shown.at(-1)];
  const [left, right] = marked ? [marked[0] / rows.length, (marked[1] + 1) / rows.length] : [0, 0];

  return (
    <div
      style={{ paddingLeft: `${Math.max(3, ...ticks.map((tick) => formatTick(tick).length)) + 1}ch` }}
      className="select-none pt-2 text-[11px]/4 text-muted tabular-nums"
    >
      <div className="@container relative">
        <div
          role="img"
          aria-label={`${label}. The highest bar is ${format(highest)}. The arrow keys show each bar's values.`}
          // biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to read the bars
          tabIndex={0}
          style={{ height }}
          className={clsx("relative touch-pan-y", onPick && "cursor-crosshair")}
          {...plot}
        >
          {ticks.map((tick) => (
            <div key={tick} style={{ bottom: percent(tick / top) }} className="absolute inset-x-0 border-t">
              <span className="pointer-events-none absolute -top-2 right-full pr-2">{formatTick(tick)}</span>
            </div>
          ))}
          {marked && (
            <div
              style={{ left: percent(left), right: percent(1 - right) }}
              className="absolute inset-y-0 bg-ink/8"
            />
          )}
          {series.map(
            ({ name, look }, place) =>
              paths[place] && (
                <svg
                  key={name}
                  aria-hidden
                  viewBox={`0 0 ${rows.length} ${height}`}
                  preserveAspectRatio="none"
                  shapeRendering="crispEdges"
                  className={clsx("absolute inset-0 size-full overflow-visible fill-current", look)}
                >
                  <path d={paths[place]} />
                </svg>
              ),
          )}
        </div>
        <TimeAxis times={times} />
        <div aria-live="polite">
          {first && last && (
            <div
              role="tooltip"
              style={
                left + right < 1
                  ? { left: `min(${percent(right)} + 0.5rem, 100% - 12rem)` }
                  : { right: `min(${percent(1 - left)} + 0.5rem, 100% - 12rem)` }
              }
              className="pointer-events-none absolute top-0 z-10 flex w-48 flex-col gap-0.5 rounded-lg border border-line-strong bg-surface px-2.5 py-2 text-ink text-xs shadow-lg"
            >
              <p className="mb-0.5 font-medium">{titleOf(first, last)}</p>
              {series.toReversed().map(({ name, look, value }) => {
                const total = sum(shown.map(value));
                return (
                  <p key={name} className={clsx("flex items-center gap-1.5", total === 0 && "text-muted")}>
                    <Swatch look={look} /> {name} <span className="ml-auto">{format(total)}</span>
                  </p>
                );
              })}
              <p className="mt-0.5 text-muted empty:hidden">{noteOf?.(first)}</p>
              {isTapped && (
                <Button
                  size="sm"
                  className="pointer-events-auto mt-1"
                  // Taking the focus from the bars would close this before the click.
                  onMouseDown={(event) => event.preventDefault()}
                  onClick={pick}
                >
                  View these jobs
                </Button>
              )}
            </div>
          )}
        </div>
      </div>
    </div>
  );
}
