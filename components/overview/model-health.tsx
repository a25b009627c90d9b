"use client";

import {
  CircleAlert,
  CircleCheck,
  CircleDashed,
  Hourglass,
  type LucideIcon,
  TriangleAlert,
} from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApi } from "@/components/ui/api";
import { Status, type Tone } from "@/components/ui/badge";
import { formatCount, formatSeconds, plural } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { Card, Section } from "@/components/ui/layout";
import { Placeholder } from "@/components/ui/placeholder";
import { useClock } from "@/components/ui/relative-time";
import { RowsLink } from "@/components/ui/rows-link";
import { ShowAll } from "@/components/ui/show-all";
import { Loaded } from "@/components/ui/states";
import { Table, Td, Th, Tr } from "@/components/ui/table";
import { usePointed } from "@/components/ui/use-pointed";
import { useSteadyRows } from "@/components/ui/use-steady-rows";
import { NOW_MINUTES, startOfNow } from "@/lib/health/periods";
import type { ModelHealth } from "@/lib/health/schemas";
import { categoryWords, formatShare } from "@/lib/health/words";
import { Titled } from "./titled";

export const HEALTH_PATH = "/overview/health";

const FIRST_ROWS = 6;
const NONE = <span className="text-muted">–</span>;

/** On a phone a row's three figures go under its name and status, each with its own label. */
const FOLDED =
  "max-sm:[&_td]:h-auto max-sm:[&_tr]:grid max-sm:[&_tr]:grid-cols-3 max-sm:[&_tr]:py-1.5 max-sm:[&_tr]:first:border-0";

const TIMES = [
  ["p50Seconds", "Median time"],
  ["p95Seconds", "Slowest 5%"],
] as const;

const LOOKS: Record<ModelHealth["status"], { label: string; tone?: Tone; icon: LucideIcon }> = {
  failing: { label: "Failing", tone: "bad", icon: CircleAlert },
  more_failures: { label: "Many failures", tone: "warn", icon: TriangleAlert },
  slow: { label: "Slow", tone: "warn", icon: Hourglass },
  recovered: { label: "Recovered", tone: "good", icon: CircleCheck },
  normal: { label: "Normal", tone: "good", icon: CircleCheck },
  new: { label: "New", icon: CircleDashed },
  few_jobs: { label: "Few jobs", icon: CircleDashed },
  idle: { label: "Idle", icon: CircleDashed },
};

const isTroubled = ({ status, slow }: ModelHealth) =>
  slow || status === "failing" || status === "more_failures";
const keyOf = ({ source, model }: ModelHealth) => `${source}/${model ?? ""}`;

interface NowAndUsualProps {
  label: string;
  usual: string | null | undefined;
  children: ReactNode;
}

function NowAndUsual({ label, usual, children }: NowAndUsualProps) {
  return (
    <Td className="whitespace-nowrap tabular-nums sm:text-right">
      <div className="text-muted text-xs sm:hidden">{label}</div>
      <div>{children ?? NONE}</div>
      {usual && <div className="text-muted text-xs">usually {usual}</div>}
    </Td>
  );
}

function FailedLink({ query, children }: { query: Record<string, string | boolean>; children: ReactNode }) {
  const endedFrom = useClock((now) => new Date(startOfNow(now)).toISOString());
  return (
    <RowsLink query={{ ...query, outcome: "failed", endedFrom }} className="font-medium">
      {children}
    </RowsLink>
  );
}

function ModelRow({ health: { source, model, status, slow, now, usual } }: { health: ModelHealth }) {
  const query = { source, ...(model ? { model } : { hasModel: false }), test: false };
  const failures = `${formatCount(now.failed)} of ${formatCount(now.jobs)}`;
  const { label, ...look } = LOOKS[status];
  const notes = [
    now.commonestError && categoryWords(now.commonestError),
    slow && status !== "slow" && "slow",
  ];
  return (
    <Tr className="sm:h-12">
      <Td className="wrap-anywhere col-span-2 w-full">
        <RowsLink query={query} className={model ? "line-clamp-6 font-medium" : ""}>
          {model ?? "Jobs with no model"}
        </RowsLink>
        <div className="text-muted text-xs">{source}</div>
      </Td>
      <Td className="max-sm:pr-0 sm:min-w-32">
        <Status {...look}>{label}</Status>
        <div className="text-muted text-xs sm:whitespace-nowrap sm:pl-5">
          {notes.filter(Boolean).join(", ")}
        </div>
      </Td>
      <NowAndUsual label="Failed" usual={usual && formatShare(usual.failed / usual.jobs)}>
        {now.failed > 0 ? (
          <FailedLink query={query}>{failures}</FailedLink>
        ) : now.jobs > 0 ? (
          <span className="text-muted">{failures}</span>
        ) : null}
      </NowAndUsual>
      {TIMES.map(([name, heading]) => (
        <NowAndUsual
          key={name}
          label={heading}
          usual={usual?.[name] == null ? null : formatSeconds(usual[name])}
        >
          {now[name] === null ? null : formatSeconds(now[name])}
        </NowAndUsual>
      ))}
    </Tr>
  );
}

function Models({ models, leftOut }: { models: ModelHealth[]; leftOut: number }) {
  const [showsAll, setShowsAll] = useState(false);
  const [hold, pointer] = usePointed();
  const { rows } = useSteadyRows(models, { listId: "models", keyOf, hold });
  const first = rows.filter((row, place) => place < FIRST_ROWS || isTroubled(row));
  if (rows.length === 0)
    return <Card className="text-dense text-muted">No job has completed or failed in the past week.</Card>;
  return (
    <Card flush className="flex grow flex-col" {...pointer}>
      <Table label="Model health" className={FOLDED}>
        <thead className="max-sm:hidden">
          <tr>
            <Th>Model</Th>
            <Th>Status</Th>
            <Th className="text-right">Failed</Th>
            {TIMES.map(([name, heading]) => (
              <Th key={name} className="text-right">
                {heading}
              </Th>
            ))}
          </tr>
        </thead>
        <tbody>
          {(showsAll ? rows : first).map((health) => (
            <ModelRow key={keyOf(health)} health={health} />
          ))}
        </tbody>
      </Table>
      {showsAll && leftOut > 0 && (
        <p className="border-t px-3 py-2 text-muted text-xs">
          {plural(leftOut, "more model is", "more models are")} not shown.
        </p>
      )}
      {first.length < rows.length && (
        <ShowAll count={rows.length} things="models" isOn={showsAll} onChange={setShowsAll} />
      )}
    </Card>
  );
}

export function ModelHealthTable() {
  const query = useApi(HEALTH_PATH, { live: 5_000 });
  return (
    <Section
      title={
        <Titled name="Model health" period={`Last ${NOW_MINUTES} minutes`}>
          <Hint about="model health">
            Jobs that ended in the last {NOW_MINUTES} minutes are compared with the week before, leaving out
            outages. “Few jobs” and “New” mean that there is too little to compare.
          </Hint>
        </Titled>
      }
    >
      {query.isPending ? (
        <Placeholder className="h-89" />
      ) : (
        <Loaded query={query} isSecondary>
          {(health) => <Models {...health} />}
        </Loaded>
      )}
    </Section>
  );
}
