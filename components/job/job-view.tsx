"use client";

import { useState } from "react";
import { JobOutputs } from "@/components/files/job-outputs";
import type { JobName } from "@/components/jobs/job-key";
import { JobWatch } from "@/components/polling/job-watch";
import { useSourceApi } from "@/components/polling/use-source-api";
import { ErasureNotice } from "@/components/retention/erase-job";
import { useApi } from "@/components/ui/api";
import { Loaded } from "@/components/ui/states";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { JobFacts } from "./job-facts";
import { JobFailure } from "./job-failure";
import { JobHeader } from "./job-header";
import { JobMetadata } from "./job-metadata";
import { JobTimeline } from "./job-timeline";
import { titleOfJob } from "./job-title";
import { UnknownJob, UnknownToProvider } from "./unknown-job";

interface JobViewProps extends JobName {
  /** The list's row, from which all but the timeline is drawn until the job has been read. */
  known?: Job;
  isPage?: boolean;
}

/** A job, for the side panel and for its own page. */
export function JobView({ source, jobId, known, isPage = false }: JobViewProps) {
  const query = useApi(jobPath(source, jobId), { live: true });
  const api = useSourceApi(source);
  const provider = api && api.access !== "no_api" ? api.providerLabel : "the provider";

  // A query without data forgets its error whenever it is read again.
  const [notFound, setNotFound] = useState<string | null>(null);
  const latest = query.error?.status === 404 ? query.error.message : query.data ? null : notFound;
  if (latest !== notFound) setNotFound(latest);

  const detail = query.data;
  const job = detail ?? known;
  if (notFound || !job) {
    return (
      <div className="@container flex max-w-3xl flex-col gap-5">
        <div className="flex flex-col gap-1">
          <JobHeader title={notFound ? "Job not found" : "Job"} isPage={isPage} />
          {notFound && <p className="wrap-anywhere text-muted">{notFound}</p>}
        </div>
        {notFound ? (
          api && <UnknownJob source={source} jobId={jobId} />
        ) : (
          <Loaded query={query}>{() => null}</Loaded>
        )}
      </div>
    );
  }

  return (
    <div className="@container flex flex-col gap-5">
      <JobHeader title={titleOfJob(job)} isPage={isPage} job={job} />
      {detail && <Loaded query={query}>{() => null}</Loaded>}
      <div className="grid @4xl:grid-cols-[minmax(0,1fr)_22rem] grid-cols-1 @4xl:grid-rows-[auto_1fr] gap-x-12">
        <div className="mb-6 flex flex-col gap-3 empty:hidden">
          <JobFailure job={job} />
          {job.erasedAt && <ErasureNotice source={source} jobId={jobId} />}
          {detail?.events.length === 0 && detail.redeliveries[0]?.state === "failed" && (
            <UnknownToProvider source={source} jobId={jobId} provider={provider} />
          )}
          <JobOutputs job={job} />
          {detail?.polling && <JobWatch source={source} jobId={jobId} />}
        </div>
        <div className="@4xl:col-start-2 @4xl:row-span-2 @4xl:row-start-1 @4xl:flex contents flex-col">
          <JobFacts job={job} requestedDuplicates={detail?.requestedDuplicates} />
          {job.metadata && Object.keys(job.metadata).length > 0 && (
            <div className="order-last mt-6">
              <JobMetadata metadata={job.metadata} />
            </div>
          )}
        </div>
        <div className="col-start-1 @max-4xl:mt-6">
          {detail ? (
            <JobTimeline job={detail} provider={provider} />
          ) : (
            <Loaded query={query}>{() => null}</Loaded>
          )}
        </div>
      </div>
    </div>
  );
}
