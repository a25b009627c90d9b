"use client";

import { Download, ListFilter } from "lucide-react";
import { FilterBar } from "@/components/jobs/filter-bar";
import { apiPath, apiUrl, useApi } from "@/components/ui/api";
import { Button, ButtonLink, buttonClass } from "@/components/ui/button";
import { Card, PageHeader } from "@/components/ui/layout";
import { EmptyState, Loaded, NoMatches, StateMessage } from "@/components/ui/states";
import { totalOf } from "./figures";
import { GroupPicker } from "./group-picker";
import { PeriodPicker } from "./period-picker";
import { periodText } from "./periods";
import { UnpricedModels } from "./unpriced-models";
import { UsageChart } from "./usage-chart";
import { UsageTable } from "./usage-table";
import { UsageTotals } from "./usage-totals";
import { useUsage } from "./use-usage";
import { type UsageView, useUsageView } from "./use-usage-view";

function describe({ days: { first, last }, timeZone }: UsageView): string {
  const [from, to] = [first && periodText(first), last && periodText(last)];
  const days =
    from && to ? [...new Set([from, to])].join(" to ") : from ? `From ${from}` : to && `Up to ${to}`;
  return [days, `${timeZone.replaceAll("_", " ")} time`].filter(Boolean).join(", ");
}

function NoUsage({ view }: { view: UsageView }) {
  const any = useApi(apiPath("/jobs", { limit: 1, test: false }), { live: 15_000 });
  const { from, to, range, ...others } = view.jobFilter.query as Record<string, unknown>;
  if (Object.keys(others).length > 0) return <NoMatches onClear={view.jobFilter.clear} />;
  const other = view.period === "last-month" ? "this-month" : "last-month";
  return (
    <Loaded query={any}>
      {({ data }) =>
        data.length === 0 ? (
          <EmptyState
            title="No job has arrived yet"
            action={
              <ButtonLink href="/" variant="primary">
                Connect a provider
              </ButtonLink>
            }
          >
            This page adds up what jobs cost, by customer, model or day. Test jobs do not count.
          </EmptyState>
        ) : (
          <EmptyState
            title="No jobs in this period"
            action={<Button onClick={() => view.setPeriod(other)}>Show {other.replace("-", " ")}</Button>}
          />
        )
      }
    </Loaded>
  );
}

function Report({ view }: { view: UsageView }) {
  const ungrouped = useUsage(view, []);
  const grouped = useUsage(view, view.by);
  return (
    <Loaded query={ungrouped}>
      {({ data: [all] }) => {
        const total = totalOf(grouped.data?.data ?? (all ? [all] : []), all);
        if (total.jobs === 0)
          return (
            <Card>
              <NoUsage view={view} />
            </Card>
          );
        const { filter, by, timeZone } = view;
        return (
          <>
            <UsageTotals total={total} />
            <UsageChart view={view} />
            {total.unpriced + total.unmeasured > 0 && <UnpricedModels view={view} />}
            <div className="-mb-1 flex flex-wrap items-center justify-between gap-2">
              <GroupPicker by={by} onChange={(names) => view.set({ by: names })} />
              {grouped.data && (
                <a
                  download
                  href={apiUrl(apiPath("/usage", { ...filter, by, timeZone, format: "csv", bom: true }))}
                  className={buttonClass({ size: "sm" })}
                >
                  <Download /> CSV
                </a>
              )}
            </div>
            {grouped.error?.status === 400 ? (
              <Card>
                <StateMessage icon={ListFilter} tone="warn" title="This grouping cannot be shown">
                  {grouped.error.message}
                </StateMessage>
              </Card>
            ) : (
              <div className="flex min-h-72 flex-col gap-2">
                <Loaded query={grouped}>
                  {({ data }) => <UsageTable view={view} rows={data} total={total} />}
                </Loaded>
              </div>
            )}
          </>
        );
      }}
    </Loaded>
  );
}

export function UsagePage() {
  const view = useUsageView();
  return (
    <>
      <PageHeader
        title="Usage"
        description={describe(view)}
        actions={
          <>
            <ButtonLink href="/settings/prices" variant="ghost">
              Prices
            </ButtonLink>
            <ButtonLink href="/settings/alerts#spend-limit" variant="ghost">
              Daily limit
            </ButtonLink>
            <PeriodPicker view={view} />
          </>
        }
      />
      <FilterBar filter={view.jobFilter} time={false} />
      <Report view={view} />
    </>
  );
}
