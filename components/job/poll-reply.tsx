"use client";

import type { JobName } from "@/components/jobs/job-key";
import { apiPath } from "@/components/ui/api";
import { JsonView } from "@/components/ui/json-view";
import { Loaded } from "@/components/ui/states";
import { useBytes } from "@/components/ui/use-bytes";
import { jobPath } from "@/lib/jobs/paths";

export function PollReply({ job, dedupeKey }: { job: JobName; dedupeKey: string }) {
  const query = useBytes(apiPath(`${jobPath(job.source, job.jobId)}/poll-reply`, { dedupeKey }));

  return <Loaded query={query}>{({ text }) => <JsonView text={text} />}</Loaded>;
}
