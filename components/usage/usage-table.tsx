"use client";

import clsx from "clsx";
import { useMemo, useState } from "react";
import { ShareBar } from "@/components/chart/share-bar";
import { AddPrice } from "@/components/prices/add-price";
import { Button } from "@/components/ui/button";
import { formatCount, plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { RowsLink } from "@/components/ui/rows-link";
import { Table, Tr } from "@/components/ui/table";
import { usePointed } from "@/components/ui/use-pointed";
import { useSteadyRows } from "@/components/ui/use-steady-rows";
import { filterOfGroup } from "@/lib/usage/groups";
import type { UsageFigures, UsageRow } from "@/lib/usage/schemas";
import { Amount } from "./amount";
import {
  COLUMN_NAMES,
  COLUMNS,
  groupKey,
  needsPrice,
  sortFrom,
  sortRows,
  sortText,
  spendOf,
  withTimes,
} from "./figures";
import { valueText } from "./group-text";
import { SortingTh, SortPicker } from "./sorting";
import { usagePath, useTimes } from "./use-usage";
import type { UsageView } from "./use-usage-view";

const FIRST_ROWS = 50;
const MORE_ROWS = 200;

/**
 * The cells are styled from the table, which keeps hundreds of them light. On a narrow screen a row folds into
 * its name and amount, its bar, and a line of the other figures, each after its label.
 */
const CELLS = clsx(
  "[&_[data-label]]:tabular-nums lg:[&_td]:h-9 lg:[&_td]:px-3 lg:[&_td]:py-1 [&_[data-label]]:whitespace-nowrap [&_[data-label]]:text-right",
  "max-lg:block max-lg:*:block max-lg:[&_tr]:flex max-lg:[&_tr]:flex-wrap max-lg:[&_tr]:items-baseline max-lg:[&_tr]:gap-x-3 max-lg:[&_tr]:gap-y-1 max-lg:[&_tr]:px-3 max-lg:[&_tr]:py-2.5",
  "max-lg:[&_[data-minor]]:order-2 max-lg:[&_[data-minor]]:text-xs max-lg:[&_[data-minor]]:before:mr-1 max-lg:[&_[data-minor]]:before:text-muted max-lg:[&_[data-minor]]:before:content-[attr(data-label)]",
);

interface FiguresProps {
  view: UsageView;
  row: UsageRow;
  /** Whether the percentiles are still on their way. */
  isTiming: boolean;
}

function Figures({ view, row, isTiming }: FiguresProps) {
  const { model, source } = row.group;
  return COLUMN_NAMES.map((name) => {
    const { label, value: valueIn, format } = COLUMNS[name];
    const value = valueIn(row);
    const isMinor = name !== "spend";
    const none = isTiming && (name === "p50" || name === "p95") ? "…" : "–";
    const text = format && (value === null ? none : format(value));
    return (
      <td
        key={name}
        data-label={label}
        data-minor={isMinor || undefined}
        className={isMinor ? (value ? undefined : "text-muted max-lg:hidden") : "ml-auto font-medium"}
      >
        {name === "unknown" && model && needsPrice(row) && (
          <span className="mr-2 max-lg:float-right max-lg:mr-0 max-lg:ml-2">
            <AddPrice model={model} source={source} />{" "}
          </span>
        )}
        {name === "jobs" ? (
          <RowsLink query={filterOfGroup(view.filter, row.group, view.timeZone)}>{text}</RowsLink>
        ) : (
          (text ?? <Amount usd={value} isExact={view.exact} />)
        )}
      </td>
    );
  });
}

function GroupRow({ most, ...props }: FiguresProps & { most: number }) {
  const { view, row } = props;
  const query = filterOfGroup(view.filter, row.group, view.timeZone);
  return (
    <Tr className="hover:bg-subtle/60">
      {view.by.map((name) => {
        const value = row.group[name] ?? null;
        return (
          <td key={name} className="wrap-anywhere max-lg:max-w-3/5 lg:min-w-28">
            <RowsLink query={query} className={value === null ? "text-muted" : "line-clamp-6 font-medium"}>
              <bdi>{valueText(name, value)}</bdi>
            </RowsLink>
          </td>
        );
      })}
      <td className="order-1 w-full lg:w-1/7">
        <ShareBar row={row} most={most} />
      </td>
      <Figures {...props} />
    </Tr>
  );
}

export function UsageTable({
  view,
  rows,
  total,
}: {
  view: UsageView;
  rows: UsageRow[];
  total: UsageFigures;
}) {
  const [hold, pointer] = usePointed();
  const [count, setCount] = useState(FIRST_ROWS);
  const times = useTimes(view);
  const timed = times.rows.data?.data;
  const sort = sortFrom(view.sort, view.by);
  const { name, descending } = sort;
  const sorted = useMemo(
    () => sortRows(withTimes(rows, timed), { name, descending }),
    [rows, timed, name, descending],
  );
  // An order by time is not known until the times are.
  const listId = `${usagePath(view, view.by)} ${sortText(sort)} ${Boolean(timed)}`;
  const steady = useSteadyRows(sorted, { listId, keyOf: groupKey, hold }).rows;
  const grouped = view.by.length > 0 ? steady : [];
  const most = rows.reduce((highest, row) => Math.max(highest, spendOf(row)), 0);
  const [totalRow] = withTimes([{ ...total, group: {} }], times.total.data?.data);
  const timesError = times.rows.error ?? times.total.error;

  return (
    <>
      <Card flush {...pointer}>
        <SortPicker view={view} sort={sort} />
        <Table label="Usage" className={CELLS}>
          <thead className="max-lg:hidden!">
            <tr>
              {view.by.map((name) => (
                <SortingTh key={name} view={view} sort={sort} name={name} />
              ))}
              <td />
              {COLUMN_NAMES.map((name) => (
                <SortingTh key={name} view={view} sort={sort} name={name} />
              ))}
            </tr>
          </thead>
          <tbody>
            {grouped.slice(0, count).map((row) => (
              <GroupRow
                key={groupKey(row)}
                view={view}
                row={row}
                most={most}
                isTiming={times.rows.isPending}
              />
            ))}
          </tbody>
          <tfoot>
            <Tr className="bg-subtle/60 after:order-1 after:w-full max-lg:after:content-[''] lg:font-medium lg:after:hidden">
              <td colSpan={view.by.length + 1} className="font-medium">
                Total
              </td>
              {totalRow && (
                <Figures view={view} row={totalRow} isTiming={times.total.isPending && !timesError} />
              )}
            </Tr>
          </tfoot>
        </Table>
      </Card>
      {timesError && <p className="text-warn text-xs">The times could not be loaded. {timesError.message}</p>}
      {grouped.length > count && (
        <p className="flex flex-wrap items-center justify-center gap-x-3 gap-y-1 text-muted text-xs">
          {formatCount(count)} of {plural(grouped.length, "row")}. The total and the CSV cover them all.
          <Button size="sm" onClick={() => setCount(count + MORE_ROWS)}>
            Show more
          </Button>
        </p>
      )}
    </>
  );
}
