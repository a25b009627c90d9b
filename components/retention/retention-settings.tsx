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
    <p className="text-dense text-muted sm:ml-auto">
      {bodyDays === null && jobDays === null && fileDays === null ? (
        "No limit is set, so verified webhooks are kept forever."
      ) : prunedAt ? (
        <>
          Old data was last cleared <RelativeTime time={prunedAt} />.
        </>
      ) : (
        "Landfall is deleting old data."
      )}{" "}
      {heldJobs > 0 &&
        `${plural(heldJobs, "job is", "jobs are")} due to be deleted or erased, but held by an undelivered forward or a recent update.`}
    </p>
  );
}

function Disk({ bytes, parts }: RetentionView["disk"]) {
  return (
    <Card className="flex flex-col gap-3">
      <p className="font-semibold text-2xl tabular-nums tracking-tight">{formatBytes(bytes)}</p>
      <dl className="grid grid-cols-[auto_minmax(0,1fr)] items-center gap-x-4 gap-y-2 text-dense">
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
        Postgres reuses freed space, so after deletions this figure stops growing but does not fall.
      </p>
    </Card>
  );
}

export function RetentionSettings() {
  const query = useApi("/retention", { live: 10_000 });
  return (
    <Loaded query={query}>
      {(retention) => (
        <>
          <Section
            title="How long to keep things"
            description="Landfall always keeps undelivered forwards, and what it needs to recognize a duplicate."
          >
            <AgesForm saved={retention}>
              <Progress {...retention} />
            </AgesForm>
          </Section>
          <div className="grid grid-cols-1 items-start gap-8 md:grid-cols-2 md:gap-6">
            <Section title="Files" description="Landfall's copies of the jobs' outputs.">
              <StoreCard />
            </Section>
            <Section title="Disk in use" description="The whole database, with its indexes.">
              <Disk {...retention.disk} />
            </Section>
          </div>
        </>
      )}
    </Loaded>
  );
}
