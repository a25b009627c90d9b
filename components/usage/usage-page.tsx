"use client";

import { Download, Ellipsis, ListFilter } from "lucide-react";
import { FilterBar } from "@/components/jobs/filter-bar";
import { NoJobsYet } from "@/components/jobs/no-jobs-yet";
import { apiPath, apiUrl, useApi } from "@/components/ui/api";
import { Button, ButtonLink, buttonClass } from "@/components/ui/button";
import { Checkbox } from "@/components/ui/form";
import { Card, PageHeader } from "@/components/ui/layout";
import { MENU_ITEM, Menu } from "@/components/ui/menu";
import { Placeholder } from "@/components/ui/placeholder";
import { ReadAhead } from "@/components/ui/read-ahead";
import { EmptyState, Loaded, NoMatches, StateMessage } from "@/components/ui/states";
import type { GroupName } from "@/lib/usage/groups";
import { totalOf } from "./figures";
import { GroupChoices, GroupMenu } from "./group-picker";
import { PeriodPicker } from "./period-picker";
import { periodText } from "./periods";
import { UnpricedModels } from "./unpriced-models";
import { chartUnit, UsageChart } from "./usage-chart";
import { UsageTable } from "./usage-table";
import { UsageTotals } from "./usage-totals";
import { isSlow, usagePath, useUsage } from "./use-usage";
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
          <NoJobsYet>
            This page adds up what jobs cost, by customer, model or day. Test jobs do not count.
          </NoJobsYet>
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

function TableControls({ view }: { view: UsageView }) {
  const { filter, by, timeZone } = view;
  const picker = { by, onChange: (names: GroupName[]) => view.set({ by: names }) };
  return (
    <div className="flex flex-wrap items-center justify-between gap-2">
      <div className="flex min-w-0 items-center gap-2.5">
        <span aria-hidden className="shrink-0 font-medium text-dense">
          Group by
        </span>
        <GroupChoices {...picker} />
      </div>
      <div className="flex grow items-center gap-2 sm:grow-0">
        <GroupMenu {...picker} />
        <Checkbox
          label="Exact amounts"
          checked={view.exact}
          onChange={(event) => view.set({ exact: event.target.checked })}
          className="mr-auto text-dense text-muted sm:mr-2"
        />
        <a
          download
          href={apiUrl(apiPath("/usage", { ...filter, by, timeZone, format: "csv", bom: true }))}
          className={buttonClass()}
        >
          <Download /> CSV
        </a>
      </div>
    </div>
  );
}

function Report({ view }: { view: UsageView }) {
  const overTime = useUsage(view, [chartUnit(view)]);
  const grouped = useUsage(view, view.by);
  if (overTime.error && !overTime.data) return <Loaded query={overTime}>{() => null}</Loaded>;
  // The chart's rows have the same total, so it stays while another grouping is read.
  const rows = (grouped.data ?? overTime.data)?.data;
  const total = rows && totalOf(rows);
  if (total?.jobs === 0)
    return (
      <Card>
        <NoUsage view={view} />
      </Card>
    );
  return (
    <>
      {total ? (
        <UsageTotals total={total} isExact={view.exact} />
      ) : (
        <Placeholder className="h-46 md:h-24.5" />
      )}
      <UsageChart view={view} rows={overTime.data?.data} />
      <section aria-label="Breakdown" className="mt-2 flex flex-col gap-2.5">
        <TableControls view={view} />
        {total && total.unpriced + total.unmeasured > 0 && <UnpricedModels view={view} />}
        {grouped.error?.status === 400 ? (
          <Card>
            <StateMessage icon={ListFilter} tone="warn" title="This grouping cannot be shown">
              {grouped.error.message}
            </StateMessage>
          </Card>
        ) : grouped.isPending ? (
          <Placeholder speaks className="h-96" />
        ) : (
          <Loaded query={grouped}>
            {({ data }) => <UsageTable view={view} rows={data} total={totalOf(data)} />}
          </Loaded>
        )}
      </section>
    </>
  );
}

export function UsagePage() {
  const view = useUsageView();
  const groupings: GroupName[][] = [[chartUnit(view)], view.by];
  return (
    <>
      <ReadAhead paths={groupings.filter((by) => !isSlow(by)).map((by) => usagePath(view, by))} />
      <div className="relative">
        <PageHeader
          title="Usage"
          description={describe(view)}
          actions={
            <>
              <PeriodPicker view={view} />
              <Menu
                aria-label="Usage settings"
                className="top-0 right-0 max-sm:absolute max-sm:h-7"
                trigger={<Ellipsis />}
              >
                <ButtonLink href="/settings/prices" {...MENU_ITEM}>
                  Prices
                </ButtonLink>
                <ButtonLink href="/settings/alerts#spend-limit" {...MENU_ITEM}>
                  Daily spend limit
                </ButtonLink>
              </Menu>
            </>
          }
        />
      </div>
      <FilterBar filter={view.jobFilter} time={false} />
      <Report view={view} />
    </>
  );
}
