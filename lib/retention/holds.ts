import type { Queryable } from "@/lib/db/client";
import { Prisma } from "@/lib/db/client";
import { type JobKey, keyRows } from "@/lib/db/job-keys";

/**
 * Notes jobs to come back to. The longer one has been held, the less often it is looked at, so that a large
 * backlog of dead forwards costs little.
 */
export async function hold(client: Queryable, jobs: JobKey[]): Promise<void> {
  if (jobs.length === 0) return;
  await client.$executeRaw`
    INSERT INTO retention_holds AS held (source_id, job_id, held_at, check_at)
    SELECT DISTINCT source_id, job_id, now(), now() FROM ${keyRows(jobs)} AS wanted
    ON CONFLICT (source_id, job_id) DO UPDATE
    SET check_at = now() + least((now() - held.held_at) / 4, interval '6 hours') WHERE NOT held.erase`;
}

/** An erasure's hold stays: it is released only by finishing the erasure. */
export async function release(client: Queryable, jobs: JobKey[]): Promise<void> {
  await client.$executeRaw`
    DELETE FROM retention_holds AS held USING ${keyRows(jobs)} AS wanted
    WHERE (held.source_id, held.job_id) = (wanted.source_id, wanted.job_id) AND NOT erase`;
}

/** Whether the job of this row has a forward that is not delivered, and so still needs its content. */
export const hasUndeliveredForward = (row: string) =>
  Prisma.raw(
    `EXISTS (SELECT FROM undelivered_forwards WHERE (source_id, job_id) = (${row}.source_id, ${row}.job_id))`,
  );
