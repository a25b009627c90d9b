"use client";

import { JobOutputs } from "@/components/files/job-outputs";
import { JobForwards } from "@/components/forwards/job-forwards";
import { CATEGORY_TEXT, retryText } from "@/components/jobs/error-text";
import type { JobName } from "@/components/jobs/job-key";
import { marksOf } from "@/components/jobs/job-marks";
import { ESTIMATE_MEANING, RETRIES_MEANING } from "@/components/jobs/jobs-table";
import { RejectedInstead } from "@/components/jobs/rejected-instead";
import { DeleteJob } from "@/components/polling/delete-job";
import { JobWatch } from "@/components/polling/job-watch";
import { useSourceApi } from "@/components/polling/use-source-api";
import { AddPrice } from "@/components/prices/add-price";
import { RedeliverButton } from "@/components/redelivery/redeliver-button";
import { EraseButton, ErasureNotice } from "@/components/retention/erase-job";
import { useApi, withQuery } from "@/components/ui/api";
import { Badge, OutcomeBadge } from "@/components/ui/badge";
import { CopyText } from "@/components/ui/copy";
import { formatCount, formatSeconds, formatUsd } from "@/components/ui/format";
import { Card, Fact, Facts, Section } from "@/components/ui/layout";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import type { Job, JobDetail } from "@/lib/jobs/schemas";
import { JobEvents } from "./job-events";
import { JobMetadata } from "./job-metadata";
import { JobTimeline } from "./job-timeline";

const UNKNOWN = <span className="text-muted">Unknown</span>;

function Cost({ job: { costUsd, estimatedUsd, outcome, model, source, test } }: { job: JobDetail }) {
  const canBePriced = estimatedUsd === null && outcome === "completed" && !test;
  if (costUsd !== null) return formatUsd(costUsd);
  return (
    <div className="flex flex-wrap items-center gap-x-3">
      {UNKNOWN}
      {canBePriced && model && <AddPrice model={model} source={source} />}
    </div>
  );
}

function JobError({ error, isFailure }: { error: NonNullable<JobDetail["error"]>; isFailure: boolean }) {
  const { category, code, message, retryable } = error;
  return (
    <Notice
      tone={isFailure ? "bad" : "warn"}
      title={
        <>
          <TextLink
            href={withQuery("/jobs", { errorCategory: category })}
            title="Show the jobs with this kind of error"
          >
            {CATEGORY_TEXT[category]}
          </TextLink>{" "}
          {code && <code className="font-mono font-normal text-[0.9em]">{code}</code>}
        </>
      }
    >
      <p className="whitespace-pre-wrap">{message}</p>
      <p className="text-xs empty:hidden">{retryText(retryable)}</p>
    </Notice>
  );
}

function JobFacts({ job }: { job: JobDetail }) {
  return (
    <Facts>
      <Fact name="Source">
        <TextLink href={`/sources/${job.source}`}>{job.source}</TextLink>
      </Fact>
      <Fact name="Model">{job.model ?? UNKNOWN}</Fact>
      <Fact name="Cost">
        <Cost job={job} />
      </Fact>
      {job.estimatedUsd !== null && (
        <Fact name="Estimate">
          ~{formatUsd(job.estimatedUsd)}
          <p className="text-muted text-xs">{ESTIMATE_MEANING}</p>
        </Fact>
      )}
      {job.outcome !== "pending" && (
        <Fact name="Duration">
          {job.durationSeconds === null ? UNKNOWN : formatSeconds(job.durationSeconds)}
        </Fact>
      )}
      {job.queuedSeconds !== null && <Fact name="Queue time">{formatSeconds(job.queuedSeconds)}</Fact>}
      {job.computeSeconds !== null && <Fact name="Compute time">{formatSeconds(job.computeSeconds)}</Fact>}
      {job.occurredAt && (
        <Fact name="Provider's time">
          <RelativeTime time={job.occurredAt} />
        </Fact>
      )}
      <Fact name="First seen">
        <RelativeTime time={job.createdAt} />
      </Fact>
      <Fact name="Duplicates">
        {formatCount(job.duplicates)}
        {job.requestedDuplicates > 0 && (
          <span className="text-muted"> ({formatCount(job.requestedDuplicates)} asked for by Redeliver)</span>
        )}
      </Fact>
      <Fact name="Retries">
        {formatCount(job.retries)}
        <p className="text-muted text-xs">{RETRIES_MEANING}</p>
      </Fact>
      {marksOf(job).map(({ label, tone, meaning }) => (
        <Fact key={label} name={<Badge tone={tone}>{label}</Badge>}>
          {meaning}
        </Fact>
      ))}
    </Facts>
  );
}

function JobContent({ job }: { job: JobDetail }) {
  return (
    <>
      <div className="flex min-w-0 flex-col gap-1.5">
        <div className="font-medium text-base">
          <CopyText text={job.jobId} wrap />
        </div>
        <div className="flex flex-wrap items-center gap-2">
          <OutcomeBadge outcome={job.outcome} />
          <span className="wrap-anywhere font-mono text-muted text-xs">{job.rawEvent}</span>
        </div>
      </div>
      {job.error && <JobError error={job.error} isFailure={job.outcome === "failed"} />}
      {job.erasedAt && <ErasureNotice source={job.source} jobId={job.jobId} />}
      <JobWatch source={job.source} jobId={job.jobId} />
      <JobOutputs job={job} />
      {job.prompt && (
        <Section title="Prompt">
          <p className="wrap-anywhere whitespace-pre-wrap">{job.prompt}</p>
        </Section>
      )}
      {job.metadata && Object.keys(job.metadata).length > 0 && (
        <Section title="Metadata">
          <JobMetadata metadata={job.metadata} />
        </Section>
      )}
      <Card className="flex flex-col gap-4">
        <JobFacts job={job} />
        <hr />
        <RedeliverButton source={job.source} jobId={job.jobId} finished={job.outcome !== "pending"} />
      </Card>
      {job.events.length > 1 && <JobEvents events={job.events} />}
      <JobTimeline job={job} />
      <JobForwards source={job.source} jobId={job.jobId} outcome={job.outcome} test={job.test} />
      <div className="flex flex-wrap items-center gap-2">
        <EraseButton source={job.source} jobId={job.jobId} />
        {job.events.length === 0 && <DeleteJob source={job.source} jobId={job.jobId} />}
      </div>
    </>
  );
}

/** A job, for the side panel and for its own page. */
export function JobView({ source, jobId }: JobName & { known?: Job }) {
  const query = useApi(jobPath(source, jobId), { live: true });
  const api = useSourceApi(source);
  return (
    <>
      <Loaded query={query}>{(job) => <JobContent job={job} />}</Loaded>
      {query.error?.status === 404 && api && (
        <>
          <RejectedInstead source={source} jobId={jobId} />
          <Section title="Get it from the provider">
            <Card>
              <RedeliverButton source={source} jobId={jobId} providerOnly />
            </Card>
          </Section>
        </>
      )}
    </>
  );
}
