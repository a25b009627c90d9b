"use client";

import { Legend, SPEND } from "@/components/chart/measures";
import { apiPath, type Query, withQuery } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import { Section } from "@/components/ui/layout";
import { useTimeZone } from "@/components/ui/preferences";
import { RANGES } from "@/components/ui/time-range";
import { useView } from "@/components/ui/use-view";
import { valueText } from "@/components/usage/group-text";
import { useUsageKeys } from "@/components/usage/use-usage-keys";
import type { Overview } from "@/lib/overview/schemas";
import { filterOfGroup } from "@/lib/usage/groups";
import { Ranking } from "./ranking";
import { spendingOf } from "./spending";
import { Titled } from "./titled";

/** Grouping by metadata reads every job in the range. */
const CUSTOMERS_EVERY_MS = 60_000;

interface SpendProps {
  range: keyof typeof RANGES;
  query: Query & { from: string };
}

function ByKey({ name, range, query }: SpendProps & { name: string }) {
  const by = `metadata.${name}` as const;
  const timeZone = useTimeZone();
  const path = apiPath("/usage", { range, by, percentiles: false });
  const { data, error } = useView(path, CUSTOMERS_EVERY_MS, { later: true });
  const rows = data?.data.map(({ group, ...spending }) => ({
    name: valueText(by, group[by] ?? null),
    isUnnamed: group[by] === null,
    query: filterOfGroup({ from: [query.from] }, group, timeZone),
    spending,
  }));
  return (
    <Ranking key={range} by={name} rows={rows} allAt={withQuery("/usage", { ...query, by })}>
      {error?.message}
    </Ranking>
  );
}

function ByCustomer(props: SpendProps) {
  const { customerKey, isPending, error } = useUsageKeys();
  if (customerKey) return <ByKey name={customerKey} {...props} />;
  return (
    <Ranking by="customer">
      {error?.message ??
        (!isPending && (
          <>
            Add <code className="font-mono text-xs">?customer=acme</code> to a job's webhook URL, and what
            each customer costs appears here.
          </>
        ))}
    </Ranking>
  );
}

export function Spend({ overview, range, query }: SpendProps & { overview: Overview | undefined }) {
  const models = overview?.models.map(({ model, unpricedSources, ...tally }) => ({
    name: valueText("model", model),
    isUnnamed: model === null,
    query: { ...query, ...(model ? { model } : { hasModel: false }) },
    spending: spendingOf(tally),
    price: model ? { model, source: unpricedSources.length === 1 ? unpricedSources[0] : null } : undefined,
  }));
  const sources = overview?.sources.map(({ source, ...tally }) => ({
    name: source,
    query: { ...query, source },
    spending: spendingOf(tally),
  }));
  return (
    <Section
      title={<Titled name="Spend" period={RANGES[range].label} />}
      actions={
        <>
          <Legend series={SPEND.series} />
          <ButtonLink size="sm" href={withQuery("/usage", query)} className="ml-2">
            View usage
          </ButtonLink>
        </>
      }
    >
      <div className="grid grid-cols-1 gap-4 lg:grid-cols-3">
        <Ranking key={`models ${range}`} by="model" rows={models} />
        <ByCustomer range={range} query={query} />
        <Ranking key={`sources ${range}`} by="source" rows={sources} />
      </div>
    </Section>
  );
}
