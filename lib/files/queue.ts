import { settings } from "@/lib/common/settings";
import type { Queryable } from "@/lib/db/client";
import { type JobKey, keyRows, lockJobs } from "@/lib/db/job-keys";
import type { Source } from "@/lib/sources/source";
import { wake } from "@/lib/work/wake";

export const COPIES = "files";

export const wakeCopiers = () => wake(COPIES);

export const copiesFiles = (source: Source) => source.copyFiles && settings().store !== null;

/**
 * Queues these jobs' outputs that have no file, and has those that failed or wait for a retry tried now.
 * Call it in a transaction, and wake the copiers after that.
 */
export async function queueFilesOf(client: Queryable, jobs: JobKey[]): Promise<void> {
  await lockJobs(client, jobs);
  // Past jobs are patient, so that they do not hold up new ones.
  await client.$executeRaw`
    SELECT queue_files(array_agg(source_id), array_agg(job_id), '1 day') FROM ${keyRows(jobs)} AS wanted`;
  await client.$executeRaw`
    UPDATE files SET state = 'waiting', due_at = NULL, failures = 0, dead_ends = 0, error = NULL, queued_at = now(),
      deadline = CASE WHEN deadline > now() THEN deadline ELSE now() + interval '1 day' END
    FROM ${keyRows(jobs)} AS wanted
    WHERE (files.source_id, files.job_id) = (wanted.source_id, wanted.job_id)
      AND (state = 'failed' OR (state = 'waiting' AND due_at IS NOT NULL))`;
}
