import { Prisma, type Queryable } from "@/lib/db/client";
import { isWanted, type JobKey, wanted } from "./batch";

const TABLES_OF_A_JOB = ["jobs", "polls", "redeliveries", "retention_holds"];

/**
 * The jobs must be locked. Their events stay as bare dedupe keys, so that a late repeat is still a duplicate.
 * Their deliveries have an age of their own, and are left to the caller.
 */
export async function removeJobs(client: Queryable, jobs: JobKey[]): Promise<void> {
  if (jobs.length === 0) return;
  await client.$executeRaw`
    UPDATE events SET job_id = NULL, delivery_id = NULL, poll_body = NULL FROM ${wanted(jobs)} WHERE ${isWanted("events")}`;
  await client.$executeRaw`DELETE FROM forwards USING ${wanted(jobs)} WHERE ${isWanted("forwards")}`;
  for (const table of TABLES_OF_A_JOB) {
    await client.$executeRaw`DELETE FROM ${Prisma.raw(table)} USING ${wanted(jobs)} WHERE ${isWanted(table)}`;
  }
}
