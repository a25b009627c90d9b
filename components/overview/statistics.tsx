"use client";

import { useRouter } from "next/navigation";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { JobHistogram } from "@/components/jobs/job-histogram";
import { apiPath, withQuery } from "@/components/ui/api";
import { Select } from "@/components/ui/form";
import { PageHeader, Section } from "@/components/ui/layout";
import { useRangeStart } from "@/components/ui/range-start";
import { useFormatTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { RANGE_NAMES, RANGES } from "@/components/ui/time-range";
import { useView } from "@/components/ui/use-view";
import { Attention } from "./attention";
import { CommonestErrors } from "./commonest-errors";
import { ModelHealthTable } from "./model-health";
import { useUncosted } from "./spend";
import { TallyTable, Totals } from "./tally";

const RANGE = parseAsStringLiteral(RANGE_NAMES).withDefault("7d").withOptions({ history: "push" });

export function Statistics() {
  const router = useRouter();
  const [range, setRange] = useQueryState("range", RANGE);
  const from = useRangeStart(range);
  const formatTime = useFormatTime();
  const overview = useView(apiPath("/overview", { range }), 3_000);
  const uncosted = useUncosted(range);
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
      <ModelHealthTable />
      <Loaded query={overview}>
        {({ total, sources, models, errors }) => (
          <>
            <p className="-mb-2 text-muted text-xs">Jobs since {formatTime(from)}</p>
            <Totals
              tally={total}
              uncosted={uncosted.of({})}
              query={query}
              estimatesFailed={uncosted.hasFailed}
            />
            <Section title="Outcomes over time">
              <JobHistogram
                tall
                query={{ range, test: false }}
                onPick={(picked) => router.push(withQuery("/jobs", { ...query, ...picked }))}
              />
            </Section>
            {total.jobs > 0 && (
              <>
                <TallyTable
                  by="Model"
                  rows={models.map(({ model, ...tally }) => ({
                    name: model,
                    uncosted: uncosted.of({ model }),
                    tally,
                    query: { ...query, ...(model ? { model } : { hasModel: false }) },
                  }))}
                />
                <div className="grid grid-cols-1 items-start gap-4 2xl:grid-cols-2">
                  <TallyTable
                    by="Source"
                    rows={sources.map(({ source, ...tally }) => ({
                      name: source,
                      uncosted: uncosted.of({ source }),
                      tally,
                      query: { ...query, source },
                    }))}
                  />
                  <CommonestErrors errors={errors} query={query} />
                </div>
              </>
            )}
          </>
        )}
      </Loaded>
    </>
  );
}
