"use client";

import { Check, CircleAlert, Hourglass, type LucideIcon, TriangleAlert } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi, withQuery } from "@/components/ui/api";
import { Badge, type Tone } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { formatCount, formatSeconds, plural } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { TextLink } from "@/components/ui/text-link";
import { useSteadyRows } from "@/components/ui/use-steady-rows";
import { FEWEST_JOBS } from "@/lib/health/outage";
import { NOW_MINUTES } from "@/lib/health/periods";
import type { ModelHealth, Status } from "@/lib/health/schemas";
import { categoryWords, formatShare } from "@/lib/health/words";
import { RowsLink } from "./tally";

const FIRST_ROWS = 6;
const NONE = <span className="text-muted">–</span>;

const LOOKS: Record<Status, { label: string; tone?: Tone; icon?: LucideIcon }> = {
  failing: { label: "Failing", tone: "bad", icon: CircleAlert },
  more_failures: { label: "Many failures", tone: "warn", icon: TriangleAlert },
  slow: { label: "Slow", tone: "warn", icon: Hourglass },
  recovered: { label: "Recovered", tone: "good", icon: Check },
  normal: { label: "As usual", tone: "good", icon: Check },
  new: { label: "No usual yet" },
  few_jobs: { label: "Too few to tell" },
  idle: { label: "No jobs now" },
};

const isTroubled = ({ status, slow }: ModelHealth) =>
  slow || status === "failing" || status === "more_failures";
const keyOf = ({ source, model }: ModelHealth) => `${source}/${model ?? ""}`;

function StatusBadge({ status }: { status: Status }) {
  const { label, ...look } = LOOKS[status];
  return <Badge {...look}>{label}</Badge>;
}

function NowAndUsual({ usual, children }: { usual: string | null | undefined; children: ReactNode }) {
  return (
    <Td className="tabular-nums">
      <div>{children ?? NONE}</div>
      {usual && <div className="text-muted text-xs">usually {usual}</div>}
    </Td>
  );
}

function ModelRow({ health: { source, model, status, slow, now, usual } }: { health: ModelHealth }) {
  const query = { source, ...(model ? { model } : { hasModel: false }), test: false };
  const failedJobs = withQuery("/jobs", { ...query, outcome: "failed" });
  const count = `${formatCount(now.failed)} of ${formatCount(now.jobs)}`;
  // A share of a handful would sound surer than it is.
  const failures = now.jobs >= FEWEST_JOBS ? `${formatShare(now.failed / now.jobs)} (${count})` : count;
  return (
    <Tr>
      <Td className="w-1/3 min-w-40 max-w-0" title={model ?? undefined}>
        <RowsLink query={query} className={`block truncate ${model ? "font-medium" : ""}`}>
          {model ?? "Jobs with no model"}
        </RowsLink>
        <div className="truncate text-muted text-xs">{source}</div>
      </Td>
      <Td>
        <div className="flex gap-1 max-sm:flex-col max-sm:items-start">
          <StatusBadge status={status} />
          {slow && status !== "slow" && <StatusBadge status="slow" />}
        </div>
      </Td>
      <NowAndUsual usual={usual && formatShare(usual.failed / usual.jobs)}>
        {now.failed > 0 ? <TextLink href={failedJobs}>{failures}</TextLink> : now.jobs > 0 ? failures : null}
      </NowAndUsual>
      {(["p50Seconds", "p95Seconds"] as const).map((name) => (
        <NowAndUsual key={name} usual={usual?.[name] == null ? null : formatSeconds(usual[name])}>
          {now[name] === null ? null : formatSeconds(now[name])}
        </NowAndUsual>
      ))}
      <Td>{now.commonestError ? categoryWords(now.commonestError) : NONE}</Td>
    </Tr>
  );
}

export function ModelHealthTable() {
  const query = useApi("/overview/health", { live: 5_000 });
  const [showsAll, setShowsAll] = useState(false);
  const [isPointedAt, setPointedAt] = useState(false);
  const { rows } = useSteadyRows(query.data?.models, { listId: "models", keyOf, hold: isPointedAt });
  const shown = showsAll ? rows : rows.filter((row, place) => place < FIRST_ROWS || isTroubled(row));
  return (
    <Section
      title="Model health now"
      description={`Jobs that ended in the last ${NOW_MINUTES} minutes. “Usually” is the week before that, without outages.`}
      actions={
        (showsAll || shown.length < rows.length) && (
          <Button size="sm" onClick={() => setShowsAll(!showsAll)}>
            {showsAll ? "Show fewer models" : `Show all ${rows.length} models`}
          </Button>
        )
      }
    >
      <Card
        flush
        onPointerMove={(event) => setPointedAt(event.pointerType !== "touch")}
        onPointerLeave={() => setPointedAt(false)}
      >
        <Loaded query={query}>
          {({ leftOut }) =>
            rows.length === 0 ? (
              <p className="px-3 py-2 text-muted">
                No job is known to have completed or failed in the past week.
              </p>
            ) : (
              <>
                <Table label="Model health now" className="whitespace-nowrap">
                  <thead>
                    <tr>
                      <Th>Model</Th>
                      <Th>Status</Th>
                      <Th>Failed</Th>
                      <Th>Median time (p50)</Th>
                      <Th>Slowest 5% (p95)</Th>
                      <Th>Commonest error</Th>
                    </tr>
                  </thead>
                  <tbody>
                    {shown.map((health) => (
                      <ModelRow key={keyOf(health)} health={health} />
                    ))}
                  </tbody>
                </Table>
                {showsAll && leftOut > 0 && (
                  <p className="border-t px-3 py-2 text-muted">Leaves out {plural(leftOut, "more model")}.</p>
                )}
              </>
            )
          }
        </Loaded>
      </Card>
    </Section>
  );
}
