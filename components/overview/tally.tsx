"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { type Query, withQuery } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { formatCount, formatUsd, plural } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import type { Tally } from "@/lib/overview/schemas";

const FIRST_ROWS = 10;

/** Rounded down, so that 100% means that nothing failed. */
const formatRate = (rate: number | null) =>
  rate === null ? "–" : `${(Math.floor(rate * 1000 + 1e-9) / 10).toFixed(1)}%`;
const formatSpend = (spend: number | null) => (spend === null ? "Unknown" : formatUsd(spend));

export function RowsLink({
  query,
  className = "",
  children,
}: {
  query: Query;
  className?: string;
  children: ReactNode;
}) {
  return (
    <Link
      href={withQuery("/jobs", query)}
      prefetch={false}
      className={`underline-offset-2 hover:underline ${className}`}
    >
      {children}
    </Link>
  );
}

function Figure({
  name,
  value,
  query,
  children,
}: {
  name: string;
  value: string;
  query: Query;
  children: ReactNode;
}) {
  return (
    <Card className="flex flex-col gap-1">
      <RowsLink query={query} className="flex flex-col gap-1">
        <span className="text-muted">{name}</span>{" "}
        <span className="wrap-anywhere font-semibold text-2xl tabular-nums tracking-tight">{value}</span>
      </RowsLink>
      <p className="text-muted text-xs">{children}</p>
    </Card>
  );
}

/** `query` is the filter that gives the jobs that were counted. */
export function Totals({ total, query }: { total: Tally; query: Query }) {
  return (
    <div className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      <Figure name="Jobs" value={formatCount(total.jobs)} query={query}>
        <RowsLink query={{ ...query, outcome: "pending" }}>
          {formatCount(total.pending)} still pending
        </RowsLink>
      </Figure>
      <Figure
        name="Success rate"
        value={formatRate(total.successRate)}
        query={{ ...query, outcome: "completed" }}
      >
        Of jobs that completed or failed
      </Figure>
      <Figure name="Failed" value={formatCount(total.failed)} query={{ ...query, outcome: "failed" }}>
        <RowsLink query={{ ...query, outcome: "canceled" }}>
          and {formatCount(total.canceled)} canceled
        </RowsLink>
      </Figure>
      <Figure
        name="Spend"
        value={total.jobs > 0 ? formatSpend(total.spendUsd) : "–"}
        query={{ ...query, hasCost: true }}
      >
        {total.unknownCost > 0 ? (
          <RowsLink query={{ ...query, hasCost: false }}>
            Leaves out {plural(total.unknownCost, "job")} of unknown cost
          </RowsLink>
        ) : (
          "Every job's cost is known"
        )}
      </Figure>
    </div>
  );
}

const COLUMNS: { name: string; narrow: Query; text: (tally: Tally) => string }[] = [
  { name: "Jobs", narrow: {}, text: (tally) => formatCount(tally.jobs) },
  { name: "Failed", narrow: { outcome: "failed" }, text: (tally) => formatCount(tally.failed) },
  { name: "Success", narrow: { outcome: "completed" }, text: (tally) => formatRate(tally.successRate) },
  { name: "Spend", narrow: { hasCost: true }, text: (tally) => formatSpend(tally.spendUsd) },
  { name: "Cost unknown", narrow: { hasCost: false }, text: (tally) => formatCount(tally.unknownCost) },
];

interface TallyTableProps {
  by: "Model" | "Source";
  rows: { name: string | null; query: Query; tally: Tally }[];
}

export function TallyTable({ by, rows }: TallyTableProps) {
  const [showsAll, setShowsAll] = useState(false);
  const title = `By ${by.toLowerCase()}`;
  return (
    <Section title={title}>
      <Card flush>
        <Table label={title} className="whitespace-nowrap">
          <thead>
            <tr>
              <Th>{by}</Th>
              {COLUMNS.map(({ name }) => (
                <Th key={name} className="text-right">
                  {name}
                </Th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, showsAll ? undefined : FIRST_ROWS).map(({ name, query, tally }) => (
              <Tr key={name ?? ""}>
                <Td className="w-full min-w-36 max-w-0 truncate" title={name ?? undefined}>
                  <RowsLink query={query} className={name ? "font-medium" : "text-muted"}>
                    {name ?? "Unknown"}
                  </RowsLink>
                </Td>
                {COLUMNS.map((column) => (
                  <Td key={column.name} className="text-right tabular-nums">
                    <RowsLink query={{ ...query, ...column.narrow }}>{column.text(tally)}</RowsLink>
                  </Td>
                ))}
              </Tr>
            ))}
          </tbody>
        </Table>
      </Card>
      {!showsAll && rows.length > FIRST_ROWS && (
        <Button variant="ghost" size="sm" onClick={() => setShowsAll(true)}>
          Show all {formatCount(rows.length)}
        </Button>
      )}
    </Section>
  );
}
