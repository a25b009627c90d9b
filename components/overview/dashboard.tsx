"use client";

import { useRouter } from "next/navigation";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { JobHistogram } from "@/components/jobs/job-histogram";
import { apiPath, withQuery } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { PageHeader, Section } from "@/components/ui/layout";
import { Placeholder } from "@/components/ui/placeholder";
import { useRangeStart } from "@/components/ui/range-start";
import { Loaded } from "@/components/ui/states";
import { RANGE_NAMES, RANGES } from "@/components/ui/time-range";
import { useView } from "@/components/ui/use-view";
import { Attention } from "./attention";
import { CommonestErrors } from "./commonest-errors";
import { Headline } from "./headline";
import { ModelHealthTable } from "./model-health";
import { Spend } from "./spend";
import { Titled } from "./titled";

const RANGE = parseAsStringLiteral(RANGE_NAMES).withDefault("7d").withOptions({ history: "push" });

export const useRange = () => useQueryState("range", RANGE);

export function Dashboard() {
  const router = useRouter();
  const [range, setRange] = useRange();
  const from = useRangeStart(range);
  const overview = useView(apiPath("/overview", { range }), 3_000);
  const { data, isPending } = overview;
  const query = { from, test: false };

  return (
    <div className="flex flex-col gap-6">
      <div className="flex flex-col gap-4">
        <PageHeader
          title="Overview"
          actions={
            <>
              <ButtonLink href="/alerts" variant="ghost">
                Alert history
              </ButtonLink>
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
            </>
          }
        />
        <Attention />
        {isPending ? (
          <Placeholder speaks className="h-50 md:h-28" />
        ) : (
          <Loaded query={overview} isSecondary>
            {({ total }) => <Headline total={total} query={query} />}
          </Loaded>
        )}
      </div>
      <div className="grid grid-cols-1 gap-x-4 gap-y-6 lg:grid-cols-[minmax(0,6fr)_minmax(0,5fr)]">
        <ModelHealthTable />
        <Section title={<Titled name="Outcomes" period={RANGES[range].label} />}>
          <JobHistogram
            tall
            later
            query={{ range, test: false }}
            onPick={(picked) => router.push(withQuery("/jobs", { ...query, ...picked }))}
          />
          {data && <CommonestErrors errors={data.errors} query={query} />}
          {isPending && <Placeholder className="h-36" />}
        </Section>
      </div>
      {(data ? data.total.jobs > 0 : isPending) && <Spend overview={data} range={range} query={query} />}
    </div>
  );
}
