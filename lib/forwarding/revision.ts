/** SQL for the revision of the row `job`. Triggers count the changes of its row, and those of each of its files. */
export const JOB_REVISION = `(job.revision + (
  SELECT coalesce(sum(revision), 0)::int FROM files
  WHERE (source_id, job_id) = (job.source_id, job.job_id) AND output IS NOT NULL))`;
