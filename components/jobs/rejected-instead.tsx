"use client";

import { apiPath, useApi, withQuery } from "@/components/ui/api";
import { ButtonLink } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import type { JobName } from "./job-key";

/** A rejected delivery makes no job, which is the usual reason that one cannot be found. */
export function RejectedInstead({ source, jobId }: Partial<JobName>) {
  const path = apiPath("/deliveries", { verdict: "rejected", source, jobId, limit: 1 });
  const latest = useApi(path, { live: true }).data?.data[0];
  if (!latest) return null;
  return (
    <Notice
      tone="warn"
      title={`A delivery ${jobId ? "for this job " : ""}arrived and was rejected`}
      action={
        <ButtonLink href={withQuery("/rejected", { source, jobId, selected: latest.id })}>See why</ButtonLink>
      }
    >
      The job appears here once you recover the delivery, or the provider sends it again.
    </Notice>
  );
}
