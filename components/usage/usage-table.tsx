"use client";

import clsx from "clsx";
import { ArrowDown, ArrowUp } from "lucide-react";
import { Fragment, type ReactNode, useMemo, useState } from "react";
import { RowsLink } from "@/components/overview/tally";
import { AddPrice } from "@/components/prices/add-price";
import { Button } from "@/components/ui/button";
import { Select } from "@/components/ui/form";
import { formatCount, plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { useNarrow } from "@/components/ui/use-narrow";
import { useSteadyRows } from "@/components/ui/use-steady-rows";
import { filterOfGroup } from "@/lib/usage/groups";
import type { UsageFigures, UsageRow } from "@/lib/usage/schemas";
import {
  COLUMN_NAMES,
  COLUMNS,
  type Column,
  type ColumnName,
  figureText,
  needsPrice,
  type Sort,
  sortFrom,
  sortRows,
  sortText,
} from "./figures";
import { groupLabel, valueText } from "./group-text";
import { usagePath } from "./use-usage";
import type { UsageView } from "./use-usage-view";

const FIRST_ROWS = 50;
const MORE_ROWS = 200;

const keyOf = ({ group }: UsageRow) => JSON.stringify(group);

interface RowsProps {
  view: UsageView;
  rows: UsageRow[];
  total: UsageFigures;
  sort: Sort;
}

function Value({ name, row }: { name: string; row: UsageRow }) {
  const value = row.group[name] ?? null;
  return <bdi className={value === null ? "text-muted" : "font-medium"}>{valueText(name, value)}</bdi>;
}

function JobsLink({
  view,
  group,
  children,
}: {
  view: UsageView;
  group: UsageRow["group"];
  children: ReactNode;
}) {
  const query = filterOfGroup(view.filter, group, view.timeZone);
  return query ? <RowsLink query={query}>{children}</RowsLink> : children;
}

function Figure({ name, row }: { name: ColumnName; row: UsageFigures }) {
  const look = !COLUMNS[name].value(row) ? "text-muted" : name === "spend" && "font-medium";
  return <span className={clsx("whitespace-nowrap tabular-nums", look)}>{figureText(name, row)}</span>;
}

const PriceOffer = ({ row }: { row: UsageRow }) =>
  row.group.model && needsPrice(row) && <AddPrice model={row.group.model} source={row.group.source} />;

function SortingTh({
  view,
  sort,
  name,
  column,
}: Pick<RowsProps, "view" | "sort"> & { name: string; column?: Column }) {
  const isSorted = sort.name === name;
  const next = { name, descending: isSorted ? !sort.descending : Boolean(column) };
  const Arrow = sort.descending ? ArrowDown : ArrowUp;
  return (
    <Th aria-sort={isSorted ? (sort.descending ? "descending" : "ascending") : undefined}>
      <button
        type="button"
        title={column?.hint}
        onClick={() => view.set({ sort: sortText(next) })}
        className={clsx(
          "flex min-h-6 items-center gap-1 hover:text-ink",
          column && "ml-auto flex-row-reverse",
          isSorted && "text-ink",
        )}
      >
        <span className="max-w-48 truncate">{column?.label ?? groupLabel(name)}</span>
        <Arrow className={clsx("size-3!", !isSorted && "invisible")} />
      </button>
    </Th>
  );
}

function WideRows({ view, rows, total, sort }: RowsProps) {
  const figures = (row: UsageFigures, group: UsageRow["group"]) =>
    COLUMN_NAMES.map((name) => (
      <Td key={name}>
        <div className="flex items-center justify-end gap-3">
          {name === "unknown" && <PriceOffer row={{ ...row, group }} />}
          {name === "jobs" ? (
            <JobsLink view={view} group={group}>
              <Figure name={name} row={row} />
            </JobsLink>
          ) : (
            <Figure name={name} row={row} />
          )}
        </div>
      </Td>
    ));
  return (
    <Table label="Usage">
      <thead>
        <tr>
          {view.by.length === 0 && <td />}
          {view.by.map((name) => (
            <SortingTh key={name} view={view} sort={sort} name={name} />
          ))}
          {COLUMN_NAMES.map((name) => (
            <SortingTh key={name} view={view} sort={sort} name={name} column={COLUMNS[name]} />
          ))}
        </tr>
      </thead>
      <tbody>
        {rows.map((row) => (
          <Tr key={keyOf(row)} className="hover:bg-subtle">
            {view.by.map((name) => (
              <Td key={name} className="wrap-anywhere min-w-28">
                <span className="line-clamp-3">
                  <JobsLink view={view} group={row.group}>
                    <Value name={name} row={row} />
                  </JobsLink>
                </span>
              </Td>
            ))}
            {figures(row, row.group)}
          </Tr>
        ))}
      </tbody>
      <tfoot>
        <Tr className="bg-subtle font-medium">
          <Td colSpan={Math.max(1, view.by.length)}>Total</Td>
          {figures(total, {})}
        </Tr>
      </tfoot>
    </Table>
  );
}

/** A table would hide its amounts beyond the edge of a phone. */
function NarrowRows({ view, rows, total, sort }: RowsProps) {
  const choices = [
    ...view.by.map((name) => [name, groupLabel(name)] as const),
    ...COLUMN_NAMES.map((name) => [name, COLUMNS[name].label] as const),
  ];
  const figures = (row: UsageFigures) => (
    <dl className="mt-1 grid grid-cols-2 gap-x-5 gap-y-0.5 text-xs sm:grid-cols-4">
      {(["cost", "jobs", "estimate", "failed", "spend", "p50", "unknown", "p95"] as const).map((name) => (
        <div key={name} className="flex flex-wrap justify-between gap-x-2">
          <dt className="text-muted">{COLUMNS[name].label}</dt>
          <dd className="ml-auto">
            <Figure name={name} row={row} />
          </dd>
        </div>
      ))}
    </dl>
  );
  return (
    <>
      <div className="flex items-center gap-2 px-3 py-2">
        <Select
          aria-label="Sort by"
          className="flex-1"
          value={sort.name}
          onChange={({ target: { value } }) =>
            view.set({ sort: sortText({ name: value, descending: value in COLUMNS }) })
          }
        >
          {choices.map(([name, label]) => (
            <option key={name} value={name}>
              Sort by {label.toLowerCase()}
            </option>
          ))}
        </Select>
        <Button onClick={() => view.set({ sort: sortText({ ...sort, descending: !sort.descending }) })}>
          {sort.descending ? <ArrowDown /> : <ArrowUp />}
          <span className="max-sm:sr-only">{sort.descending ? "Descending" : "Ascending"}</span>
        </Button>
      </div>
      <ul aria-label="Usage">
        {rows.map((row) => (
          <li key={keyOf(row)} className="border-t px-3 py-2">
            <div className="flex items-center justify-between gap-2">
              <span className="wrap-anywhere line-clamp-3 leading-6">
                <JobsLink view={view} group={row.group}>
                  {view.by.map((name, place) => (
                    <Fragment key={name}>
                      {place > 0 && <span className="text-muted"> · </span>}
                      <Value name={name} row={row} />
                    </Fragment>
                  ))}
                </JobsLink>
              </span>
              <PriceOffer row={row} />
            </div>
            {figures(row)}
          </li>
        ))}
        <li className="border-t bg-subtle px-3 py-2">
          <span className="font-medium leading-6">
            <JobsLink view={view} group={{}}>
              Total
            </JobsLink>
          </span>
          {figures(total)}
        </li>
      </ul>
    </>
  );
}

export function UsageTable({ view, rows, total }: Omit<RowsProps, "sort">) {
  const [isPointedAt, setPointedAt] = useState(false);
  const [count, setCount] = useState(FIRST_ROWS);
  const sort = sortFrom(view.sort, view.by);
  const { name, descending } = sort;
  const sorted = useMemo(() => sortRows(rows, { name, descending }), [rows, name, descending]);
  const listId = `${usagePath(view, view.by)} ${sortText(sort)}`;
  const steady = useSteadyRows(sorted, { listId, keyOf, hold: isPointedAt }).rows;
  const Rows = useNarrow() ? NarrowRows : WideRows;
  const grouped = view.by.length > 0 ? steady : [];

  return (
    <>
      <Card flush onPointerEnter={() => setPointedAt(true)} onPointerLeave={() => setPointedAt(false)}>
        <Rows view={view} rows={grouped.slice(0, count)} total={total} sort={sort} />
      </Card>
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
