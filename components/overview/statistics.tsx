"use client";

import { useRouter } from "next/navigation";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { JobHistogram } from "@/components/jobs/job-histogram";
import { useApi, withQuery } from "@/components/ui/api";
import { Select } from "@/components/ui/form";
import { PageHeader, Section } from "@/components/ui/layout";
import { useClock } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { RANGE_NAMES, RANGES, rangeStart } from "@/components/ui/time-range";
import type { Overview } from "@/lib/overview/schemas";
import { Attention } from "./attention";
import { CommonestErrors } from "./commonest-errors";
import { TallyTable, Totals } from "./tally";

const RANGE = parseAsStringLiteral(RANGE_NAMES).withDefault("7d").withOptions({ history: "push" });

export function Statistics() {
  const router = useRouter();
  const [range, setRange] = useQueryState("range", RANGE);
  const from = useClock((now) => rangeStart(range, now));
  const overview = useApi<Overview>(withQuery("/overview", { from }), { live: 3_000, keepPrevious: true });
  const query = { from, test: false };

  return (
    <>
      <PageHeader
        title="Overview"
        actions={
          <Select
            aria-label="Time range"
            value={range}
            onChange={(event) => setRange(RANGE.parse(event.target.value))}
          >
            {RANGE_NAMES.map((name) => (
              <option key={name} value={name}>
                {RANGES[name].label}
              </option>
            ))}
          </Select>
        }
      />
      <Attention />
      <Loaded query={overview}>
        {({ total, sources, models, errors }) => (
          <>
            <Totals total={total} query={query} />
            <Section title="Outcomes over time">
              <JobHistogram
                tall
                query={query}
                onPick={(picked) => router.push(withQuery("/jobs", { ...query, ...picked }))}
              />
            </Section>
            {total.jobs > 0 && (
              <div className="grid grid-cols-1 items-start gap-4 xl:grid-cols-2">
                <TallyTable
                  by="Model"
                  rows={models.map(({ model, ...tally }) => ({
                    name: model,
                    tally,
                    query: { ...query, ...(model ? { model } : { hasModel: false }) },
                  }))}
                />
                <div className="flex flex-col gap-4">
                  <TallyTable
                    by="Source"
                    rows={sources.map(({ source, ...tally }) => ({
                      name: source,
                      tally,
                      query: { ...query, source },
                    }))}
                  />
                  <CommonestErrors errors={errors} query={query} />
                </div>
              </div>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
