/** SQL for how long the row `job` waited at its provider before it started. */
export const JOB_QUEUED_SECONDS = "seconds_between(job.submitted_at, job.started_at)";
