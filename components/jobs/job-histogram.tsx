"use client";

import clsx from "clsx";
import Link from "next/link";
import { BarChart } from "@/components/chart/bar-chart";
import { JOBS, OUTCOME_LOOKS, Swatch } from "@/components/chart/measures";
import { apiPath, withQuery } from "@/components/ui/api";
import type { QueryOf } from "@/components/ui/api-types";
import { formatCount } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { Card } from "@/components/ui/layout";
import { useTimeZone } from "@/components/ui/preferences";
import { useView } from "@/components/ui/use-view";
import { OUTCOMES } from "@/lib/common/words";
import type { Histogram } from "@/lib/jobs/schemas";
import { axisTicks, barLength, spanText } from "./histogram-axis";

interface JobHistogramProps {
  query: QueryOf<"/jobs/count">;
  tall?: boolean;
  /** The server sends the page without waiting for the bars. */
  later?: boolean;
  onPick: (range: { from: string; to: string }) => void;
}

export function JobHistogram({ query, tall, later, onPick }: JobHistogramProps) {
  const timeZone = useTimeZone();
  const { data, error } = useView(apiPath("/jobs/histogram", { ...query, timeZone }), 3_000, { later });
  const buckets = data?.buckets ?? [];
  // The others were not counted, so a zero beside them would be false.
  const wanted = String(query.outcome ?? "").toLowerCase();
  const isCounted = (outcome: string) => !wanted || wanted.includes(outcome);
  const failure = data ? "The chart may be out of date" : "The chart could not be loaded";
  const warning = error ? failure : data?.partial && "Only the newest matches are counted";

  return (
    <Card flush className="overflow-visible! px-3 py-2">
      <div className="flex min-h-6 flex-wrap items-center gap-x-3 text-xs">
        {!data && !error && (
          <span role="status" className="text-muted">
            Counting
          </span>
        )}
        {data &&
          OUTCOMES.filter(isCounted).map((outcome) => {
            const count = buckets.reduce((sum, bucket) => sum + bucket[outcome], 0);
            return (
              <Link
                key={outcome}
                prefetch={false}
                href={withQuery("/jobs", { test: false, ...query, outcome })}
                className="flex min-h-6 items-center gap-1 text-muted hover:text-ink"
              >
                <Swatch look={OUTCOME_LOOKS[outcome]} />
                <span className={clsx("ml-0.5 tabular-nums", count > 0 && "font-medium text-ink")}>
                  {formatCount(count)}
                  {data.partial && "+"}
                </span>{" "}
                {outcome}
              </Link>
            );
          })}
        {warning ? (
          <span className="text-warn sm:ml-auto">{warning}</span>
        ) : (
          buckets.length > 0 && (
            <span className="ml-auto flex items-center text-muted">
              Jobs per {barLength(buckets)}
              <Hint about="this chart">Click a bar, or drag across several, to view their jobs.</Hint>
            </span>
          )
        )}
      </div>
      <BarChart<Histogram["buckets"][number]>
        label="Jobs over time, by outcome"
        rows={buckets}
        measure={{ ...JOBS, series: JOBS.series.filter(({ name }) => isCounted(name)) }}
        height={tall ? 112 : 48}
        times={axisTicks(buckets, timeZone)}
        titleOf={({ from }, { to }) => spanText({ from, to }, timeZone)}
        onPick={({ from }, { to }) => onPick({ from, to })}
      />
    </Card>
  );
}
