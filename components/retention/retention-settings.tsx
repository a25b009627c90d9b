"use client";

import { StoreCard } from "@/components/files/store-card";
import { useApi } from "@/components/ui/api";
import { plural } from "@/components/ui/format";
import { Card, Section } from "@/components/ui/layout";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { formatBytes } from "@/lib/common/format-bytes";
import type { RetentionView } from "@/lib/retention/schemas";
import { AgesForm } from "./ages-form";

function Progress({ bodyDays, jobDays, fileDays, prunedAt, heldJobs }: RetentionView) {
  return (
    <p className="text-muted">
      {bodyDays === null && jobDays === null && fileDays === null ? (
        "No age is set, so nothing authentic is deleted."
      ) : prunedAt ? (
        <>
          Pruning last caught up <RelativeTime time={prunedAt} />.
        </>
      ) : (
        "Pruning is catching up with these ages."
      )}{" "}
      {heldJobs > 0 &&
        `${plural(heldJobs, "job is", "jobs are")} due to be pruned or erased, but kept for a forward or recent news.`}
    </p>
  );
}

function Disk({ bytes, parts }: RetentionView["disk"]) {
  return (
    <Card className="flex flex-col gap-3">
      <p className="font-semibold text-2xl tabular-nums tracking-tight">{formatBytes(bytes)}</p>
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-4 gap-y-2">
        {parts.map((part) => (
          <div key={part.name} className="contents">
            <dt className="capitalize">{part.name}</dt>
            <dd className="flex items-center gap-4">
              <div className="h-1.5 flex-1 overflow-hidden rounded-full bg-subtle">
                <div className="h-full bg-accent" style={{ width: `${(100 * part.bytes) / bytes}%` }} />
              </div>
              <span className="w-20 text-right text-muted tabular-nums">{formatBytes(part.bytes)}</span>
            </dd>
          </div>
        ))}
      </dl>
      <p className="text-muted text-xs">
        Postgres reuses the space that pruning frees, so this figure stops growing rather than falls.
      </p>
    </Card>
  );
}

export function RetentionSettings() {
  const query = useApi("/retention", { live: 10_000 });
  return (
    <Loaded query={query}>
      {(retention) => (
        <div className="grid items-start gap-6 lg:grid-cols-[3fr_2fr]">
          <Section
            title="How long to keep things"
            description="Dedupe keys and undelivered forwards outlive every age."
          >
            <AgesForm saved={retention} />
            <Progress {...retention} />
          </Section>
          <div className="flex min-w-0 flex-col gap-6">
            <Section title="Files" description="Landfall's copies of the jobs' outputs.">
              <StoreCard />
            </Section>
            <Section title="Disk in use" description="The whole database, with its indexes.">
              <Disk {...retention.disk} />
            </Section>
          </div>
        </div>
      )}
    </Loaded>
  );
}
