"use client";

import clsx from "clsx";
import { type PointerEvent, useState } from "react";
import { formatCount, plural } from "@/components/ui/format";
import { useTimeZone } from "@/components/ui/preferences";
import { formatTime } from "@/components/ui/time-format";
import { OUTCOMES, type Outcome } from "@/lib/common/words";
import type { Histogram } from "@/lib/jobs/schemas";
import { axisTicks, isMidnight } from "./histogram-axis";

type Bucket = Histogram["buckets"][number];

export const OUTCOME_COLOURS: Record<Outcome, string> = {
  completed: "bg-completed",
  failed: "bg-failed",
  canceled: "bg-canceled",
  pending: "bg-pending",
};

/** From the bottom up. Failures sit on the baseline, where their heights are easiest to compare. */
const STACK: Outcome[] = ["failed", "canceled", "completed", "pending"];

const totalOf = (bucket: Bucket) => OUTCOMES.reduce((sum, outcome) => sum + bucket[outcome], 0);

function describe(from: string, to: string, timeZone: string): string {
  const isWholeDays = isMidnight(from, timeZone) && isMidnight(to, timeZone);
  const ends = [from, Date.parse(to) - (isWholeDays ? 1 : 0)];
  return [...new Set(ends.map((end) => formatTime(end, isWholeDays ? "day" : "dayMinute", timeZone)))].join(
    " – ",
  );
}

function Axis({ buckets }: { buckets: Bucket[] }) {
  const timeZone = useTimeZone();
  return (
    <div className="relative h-5 overflow-hidden border-t text-muted text-xs">
      {axisTicks(buckets, timeZone).map(({ place, label }) => (
        <span
          key={place}
          style={{ left: `${place * 100}%` }}
          className="absolute right-0 flex flex-wrap whitespace-nowrap border-l max-md:even:hidden"
        >
          {/* A label that does not fit wraps out of sight, since "Dec 31" cut short reads as another day. */}
          <span className="h-5 w-1" />
          <span className="pt-1">{label}</span>
        </span>
      ))}
    </div>
  );
}

interface BarsProps {
  buckets: Bucket[];
  /** Those that were counted. */
  outcomes: Outcome[];
  className: string;
  onPick: (range: { from: string; to: string }) => void;
}

export function HistogramBars({ buckets, outcomes, className, onPick }: BarsProps) {
  const [pointed, setPointed] = useState<number | null>(null);
  const [anchor, setAnchor] = useState<number | null>(null);
  const timeZone = useTimeZone();
  const highest = Math.max(1, ...buckets.map(totalOf));

  function indexAt({ clientX, currentTarget }: PointerEvent) {
    const { left, width } = currentTarget.getBoundingClientRect();
    return Math.max(0, Math.min(buckets.length - 1, Math.floor(((clientX - left) / width) * buckets.length)));
  }
  function between(a: number, b: number) {
    const marked = buckets.slice(Math.min(a, b), Math.max(a, b) + 1);
    return { marked, from: marked[0]?.from, to: marked.at(-1)?.to };
  }
  function reset() {
    setAnchor(null);
    setPointed(null);
  }
  const { marked, from, to } = between(anchor ?? pointed ?? buckets.length, pointed ?? buckets.length);

  return (
    <div className="relative select-none">
      <div
        role="img"
        aria-label={`Jobs over time, by outcome. The busiest period has ${plural(Math.max(0, ...buckets.map(totalOf)), "job")}.`}
        className={clsx("flex cursor-crosshair touch-pan-y", className)}
        onPointerDown={(event) => {
          if (event.button !== 0) return;
          event.currentTarget.setPointerCapture(event.pointerId);
          setAnchor(indexAt(event));
          setPointed(indexAt(event));
        }}
        onPointerMove={(event) => setPointed(indexAt(event))}
        onPointerUp={(event) => {
          const { from, to } = between(anchor ?? 0, indexAt(event));
          if (anchor !== null && from && to) onPick({ from, to });
          reset();
        }}
        onPointerCancel={reset}
        onPointerLeave={reset}
      >
        {buckets.map((bucket) => (
          <div
            key={bucket.from}
            className={clsx(
              "flex min-w-0 flex-1 flex-col-reverse sm:px-px",
              marked.includes(bucket) && "bg-line",
            )}
          >
            {STACK.filter((outcome) => bucket[outcome] > 0).map((outcome) => (
              <div
                key={outcome}
                style={{ height: `${(bucket[outcome] / highest) * 100}%` }}
                className={clsx("min-h-0.5 last:rounded-t-xs", OUTCOME_COLOURS[outcome])}
              />
            ))}
          </div>
        ))}
      </div>
      <Axis buckets={buckets} />
      {pointed !== null && from && to && (
        <div
          style={
            pointed < buckets.length / 2
              ? { left: `${((pointed + 1.5) / buckets.length) * 100}%` }
              : { right: `${(1 - (pointed - 0.5) / buckets.length) * 100}%` }
          }
          className="pointer-events-none absolute top-0 z-10 rounded-md border bg-surface px-2.5 py-1.5 text-xs shadow-md"
        >
          <p className="mb-1 whitespace-nowrap font-medium">{describe(from, to, timeZone)}</p>
          {outcomes.map((outcome) => (
            <p key={outcome} className="flex items-center gap-1.5">
              <span className={clsx("size-2 rounded-xs", OUTCOME_COLOURS[outcome])} /> {outcome}
              <span className="ml-auto pl-4 tabular-nums">
                {formatCount(marked.reduce((sum, bucket) => sum + bucket[outcome], 0))}
              </span>
            </p>
          ))}
        </div>
      )}
    </div>
  );
}
