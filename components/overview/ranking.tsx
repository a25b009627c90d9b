"use client";

import Link from "next/link";
import { type ComponentProps, type ReactNode, useMemo, useState } from "react";
import { ShareBar } from "@/components/chart/share-bar";
import { AddPrice } from "@/components/prices/add-price";
import type { Query } from "@/components/ui/api";
import { formatCount, plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import { RowsLink } from "@/components/ui/rows-link";
import { LAST_ROW, ShowAll } from "@/components/ui/show-all";
import { usePointed } from "@/components/ui/use-pointed";
import { useSteadyRows } from "@/components/ui/use-steady-rows";
import { Amount } from "@/components/usage/amount";
import { estimateNote, knownSpend, needsPrice, type Spending, spendOf } from "@/components/usage/figures";
import { formatShare } from "@/lib/health/words";

const FIRST_ROWS = 5;

interface Ranked {
  name: string;
  /** It stands for the jobs that have no such name. */
  isUnnamed?: boolean;
  /** The filter that gives its jobs, if one can. */
  query: Query | null;
  spending: Spending;
  /** What a price for it would be for. */
  price?: ComponentProps<typeof AddPrice>;
}

const keyOf = ({ name, isUnnamed }: Ranked) => `${Boolean(isUnnamed)} ${name}`;

const costliestFirst = ({ spending: a }: Ranked, { spending: b }: Ranked) =>
  spendOf(b) - spendOf(a) || b.jobs - a.jobs;

function Row({ row: { name, isUnnamed, query, spending, price }, most }: { row: Ranked; most: number }) {
  const { jobs, failed, completed, costUnknown } = spending;
  const spend = knownSpend(spending);
  const lacksPrice = needsPrice(spending);
  const notes = [
    estimateNote(spending),
    spend !== null && lacksPrice && `cost unknown for ${formatCount(costUnknown)}`,
  ];
  return (
    <li className="flex flex-col gap-1 px-3 py-2">
      <div className="flex items-baseline justify-between gap-3 font-medium">
        <RowsLink
          query={query}
          className={isUnnamed ? "font-normal text-muted" : "wrap-anywhere line-clamp-6"}
        >
          <bdi>{name}</bdi>
        </RowsLink>
        <RowsLink query={query} page="/usage">
          <Amount usd={spend} none="Unknown" />
        </RowsLink>
      </div>
      <ShareBar row={spending} most={most} />
      <div className="flex flex-wrap items-center gap-x-1.5 text-muted text-xs tabular-nums">
        {plural(jobs, "job")}
        {failed > 0 && <span aria-hidden>·</span>}
        {failed > 0 && (
          <RowsLink query={query && { ...query, outcome: "failed" }} title={plural(failed, "failed job")}>
            {formatShare(failed / (failed + completed), 1)} failed
          </RowsLink>
        )}
        <span className="ml-auto">{notes.filter(Boolean).join("; ")}</span>
        {price && lacksPrice && <AddPrice {...price} />}
      </div>
    </li>
  );
}

interface RankingProps {
  by: string;
  /** Undefined until they are known. */
  rows?: Ranked[];
  /** The page with every row, where there can be too many to unfold here. */
  allAt?: string;
  /** Says why there are no rows, or why they may be old. */
  children?: ReactNode;
}

/** The costliest first, by cost and estimate together. */
export function Ranking({ by, rows, allAt, children }: RankingProps) {
  const [showsAll, setShowsAll] = useState(false);
  const [hold, pointer] = usePointed();
  const ranked = useMemo(() => rows?.toSorted(costliestFirst), [rows]);
  const steady = useSteadyRows(ranked, { listId: by, keyOf, hold }).rows;
  const most = ranked?.[0] ? spendOf(ranked[0].spending) : 0;
  const hasMore = steady.length > FIRST_ROWS;
  return (
    <Card flush className={`flex flex-col text-dense ${rows || children ? "" : "min-h-52"}`} {...pointer}>
      <h3 className="wrap-anywhere px-3 pt-2.5 font-medium text-muted text-xs">By {by}</h3>
      {children && <p className="m-auto max-w-72 px-3 py-6 text-center text-muted">{children}</p>}
      <ol aria-label={`By ${by}`} className="pb-1">
        {steady.slice(0, showsAll ? undefined : FIRST_ROWS).map((row) => (
          <Row key={keyOf(row)} row={row} most={most} />
        ))}
      </ol>
      {hasMore &&
        (allAt ? (
          <Link href={allAt} prefetch={false} className={LAST_ROW}>
            View all {formatCount(steady.length)} in Usage
          </Link>
        ) : (
          <ShowAll count={steady.length} things={`${by}s`} isOn={showsAll} onChange={setShowsAll} />
        ))}
    </Card>
  );
}
