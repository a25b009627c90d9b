"use client";

import { Directions, type JobProps } from "./directions";
import { useRedelivery } from "./use-redelivery";

function Both(job: JobProps) {
  return <Directions {...job} progress={useRedelivery(job.source, job.jobId, true)} />;
}

/** Works for any id, whether or not Landfall has the job. */
export function RedeliverButton(job: JobProps) {
  return <Both key={`${job.source}/${job.jobId}`} {...job} />;
}
