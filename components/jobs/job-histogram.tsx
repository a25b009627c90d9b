"use client";

import clsx from "clsx";
import Link from "next/link";
import { apiPath, withQuery } from "@/components/ui/api";
import type { QueryOf } from "@/components/ui/api-types";
import { formatCount } from "@/components/ui/format";
import { useTimeZone } from "@/components/ui/preferences";
import { useView } from "@/components/ui/use-view";
import { OUTCOMES } from "@/lib/common/words";
import { HistogramBars, OUTCOME_COLOURS } from "./histogram-bars";

interface JobHistogramProps {
  query: QueryOf<"/jobs/count">;
  tall?: boolean;
  onPick: (range: { from: string; to: string }) => void;
}

export function JobHistogram({ query, tall, onPick }: JobHistogramProps) {
  const path = apiPath("/jobs/histogram", { ...query, timeZone: useTimeZone() });
  const { data, error } = useView(path, 3_000);
  const buckets = data?.buckets ?? [];
  // The others were not counted, so a zero beside them would be false.
  const wanted = String(query.outcome ?? "").toLowerCase();
  const outcomes = OUTCOMES.filter((outcome) => !wanted || wanted.includes(outcome));
  const note = data?.partial
    ? "Only the newest matches are counted under this filter"
    : "Drag across the bars to choose a time range";

  return (
    <div className="flex flex-col gap-2 rounded-lg border bg-surface px-3 py-2">
      <div className="flex min-h-6 flex-wrap items-center gap-x-4 text-xs">
        {!data && !error && (
          <span role="status" className="text-muted">
            Counting
          </span>
        )}
        {data &&
          outcomes.map((outcome) => (
            <Link
              key={outcome}
              prefetch={false}
              href={withQuery("/jobs", { test: false, ...query, outcome })}
              className="flex min-h-6 items-center gap-1.5 hover:underline"
            >
              <span className={clsx("size-2 rounded-xs", OUTCOME_COLOURS[outcome])} />
              <span className="font-medium tabular-nums">
                {formatCount(buckets.reduce((sum, bucket) => sum + bucket[outcome], 0))}
                {data.partial && "+"}
              </span>{" "}
              <span className="text-muted">{outcome}</span>
            </Link>
          ))}
        <span
          className={clsx("sm:ml-auto", error || data?.partial ? "text-warn" : "text-muted max-md:hidden")}
        >
          {error ? "The histogram could not be loaded" : note}
        </span>
      </div>
      <HistogramBars
        buckets={buckets}
        outcomes={outcomes}
        className={tall ? "h-44" : "h-16"}
        onPick={onPick}
      />
    </div>
  );
}
