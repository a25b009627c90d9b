"use client";

import Link from "next/link";
import { type ReactNode, useState } from "react";
import { AddPrice } from "@/components/prices/add-price";
import { type Query, withQuery } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { formatCount, formatUsd, plural } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { TextLink } from "@/components/ui/text-link";
import { needsPrice } from "@/components/usage/figures";
import type { Tally } from "@/lib/overview/schemas";
import type { Uncosted } from "./spend";

const FIRST_ROWS = 10;

/** Rounded down, so that 100% means that nothing failed. */
const formatRate = (rate: number | null) =>
  rate === null ? "–" : `${(Math.floor(rate * 1000 + 1e-9) / 10).toFixed(1)}%`;

/** Some jobs, as counted. `query` is the filter that gives them. */
interface Counted {
  tally: Tally;
  uncosted: Uncosted | undefined;
  query: Query;
}

const estimateText = (usd: number) => `${formatUsd(usd)} estimated`;

/** The cost, or else the estimate. */
function spendText({ spendUsd }: Tally, uncosted: Uncosted | undefined): string {
  if (spendUsd !== null) return formatUsd(spendUsd);
  return uncosted?.estimatedUsd != null ? estimateText(uncosted.estimatedUsd) : "Unknown";
}

const unknownCount = ({ tally, uncosted }: Counted) =>
  Math.min(tally.unknownCost, uncosted?.unknown ?? Infinity);

export function RowsLink({
  query,
  page = "/jobs",
  className = "",
  children,
}: {
  query: Query;
  page?: "/jobs" | "/usage";
  className?: string;
  children: ReactNode;
}) {
  return (
    <Link
      href={withQuery(page, query)}
      prefetch={false}
      className={`underline-offset-2 hover:underline ${className}`}
    >
      {children}
    </Link>
  );
}

/** The list cannot tell an estimated cost from an unknown one, so where there are both this leads to Usage. */
function UnknownLink({ uncosted, query, children }: Counted & { children: ReactNode }) {
  return (
    <RowsLink query={{ ...query, hasCost: false }} page={uncosted?.estimatedUsd != null ? "/usage" : "/jobs"}>
      {children}
    </RowsLink>
  );
}

function Figure({
  name,
  value,
  query,
  page,
  children,
}: {
  name: string;
  value: string;
  query: Query;
  page?: "/usage";
  children: ReactNode;
}) {
  return (
    <Card className="flex flex-col gap-1">
      <RowsLink query={query} page={page} className="flex flex-col gap-1">
        <span className="text-muted">{name}</span>{" "}
        <span className="wrap-anywhere font-semibold text-2xl tabular-nums tracking-tight">{value}</span>
      </RowsLink>
      <p className="text-muted text-xs">{children}</p>
    </Card>
  );
}

export function Totals({ estimatesFailed, ...spent }: Counted & { estimatesFailed: boolean }) {
  const { tally: total, uncosted, query } = spent;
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
        value={total.jobs > 0 ? spendText(total, uncosted) : "–"}
        query={query}
        page="/usage"
      >
        {total.spendUsd !== null && uncosted?.estimatedUsd != null && (
          <>Reported by providers, plus {formatUsd(uncosted.estimatedUsd)} estimated. </>
        )}
        {unknownCount(spent) > 0 ? (
          <UnknownLink {...spent}>
            Leaves out {plural(unknownCount(spent), "job")}{" "}
            {uncosted ? "of unknown cost" : "with no reported cost"}.
          </UnknownLink>
        ) : total.unknownCost > 0 ? (
          "Every job has a cost or an estimate."
        ) : (
          "Every job's cost is known."
        )}{" "}
        {estimatesFailed && "Estimates could not be loaded. "}
        <TextLink href={withQuery("/usage", query)}>View usage</TextLink>
      </Figure>
    </div>
  );
}

const COLUMNS: { name: string; narrow: Query; text: (tally: Tally) => string }[] = [
  { name: "Jobs", narrow: {}, text: (tally) => formatCount(tally.jobs) },
  { name: "Failed", narrow: { outcome: "failed" }, text: (tally) => formatCount(tally.failed) },
  { name: "Success", narrow: { outcome: "completed" }, text: (tally) => formatRate(tally.successRate) },
];

function SpendCells({ model, ...spent }: Counted & { model: string | null }) {
  const { tally, uncosted, query } = spent;
  const lacksPrice = uncosted && needsPrice({ ...uncosted, costKnown: tally.jobs - tally.unknownCost });
  return (
    <>
      <Td className="text-right tabular-nums">
        <RowsLink query={query} page="/usage">
          {spendText(tally, uncosted)}
          {tally.spendUsd !== null &&
            uncosted?.estimatedUsd != null &&
            ` + ${estimateText(uncosted.estimatedUsd)}`}
        </RowsLink>
      </Td>
      <Td className="tabular-nums">
        <div className="flex items-center justify-end gap-2">
          {model && lacksPrice && <AddPrice model={model} source={uncosted.source} />}
          <span className="min-w-10 text-right">
            <UnknownLink {...spent}>{formatCount(unknownCount(spent))}</UnknownLink>
          </span>
        </div>
      </Td>
    </>
  );
}

interface TallyTableProps {
  by: "Model" | "Source";
  rows: (Counted & { name: string | null })[];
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
              {[...COLUMNS.map(({ name }) => name), "Spend", "Cost unknown"].map((name) => (
                <Th key={name} className="text-right">
                  {name}
                </Th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.slice(0, showsAll ? undefined : FIRST_ROWS).map(({ name, query, tally, uncosted }) => (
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
                <SpendCells
                  model={by === "Model" ? name : null}
                  tally={tally}
                  uncosted={uncosted}
                  query={query}
                />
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
