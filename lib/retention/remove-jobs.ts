import { Prisma, type Queryable } from "@/lib/db/client";
import { type JobKey, keyRows } from "@/lib/db/job-keys";
import { removeFilesOf } from "@/lib/files/remove";

const TABLES_OF_A_JOB = ["forwards", "feed_notices", "jobs", "polls", "redeliveries", "retention_holds"];

/**
 * The jobs must be locked. Their events stay as bare dedupe keys, so that a late repeat is still a duplicate.
 * Their deliveries have an age of their own, and are left to the caller.
 */
export async function removeJobs(client: Queryable, jobs: JobKey[]): Promise<void> {
  if (jobs.length === 0) return;
  await client.$executeRaw`
    UPDATE events SET job_id = NULL, delivery_id = NULL, poll_body = NULL FROM ${keyRows(jobs)} AS wanted
    WHERE (events.source_id, events.job_id) = (wanted.source_id, wanted.job_id)`;
  await removeFilesOf(client, jobs);
  for (const table of TABLES_OF_A_JOB) {
    await client.$executeRaw`
      DELETE FROM ${Prisma.raw(table)} AS removed USING ${keyRows(jobs)} AS wanted
      WHERE (removed.source_id, removed.job_id) = (wanted.source_id, wanted.job_id)`;
  }
}
