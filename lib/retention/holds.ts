import { Prisma, type Queryable } from "@/lib/db/client";
import { isWanted, type JobKey, wanted } from "./batch";

/**
 * SQL that selects the event keys of the undelivered forwards, waiting or dead, of a row's job. With a plain
 * `<>`, the planner may read a destination's whole backlog for each job.
 */
export const awaitedEvents = (table: string) =>
  Prisma.raw(`
    SELECT forward.event_key FROM forwards AS forward
    JOIN destinations ON destinations.id = forward.destination_id AND destinations.deleted_at IS NULL
    WHERE (forward.source_id, forward.job_id) = (${table}.source_id, ${table}.job_id)
      AND forward.state IS DISTINCT FROM 'delivered'`);

/**
 * Notes jobs to come back to. The longer one has been held, the less often it is looked at, so that a large
 * backlog of dead forwards costs little.
 */
export async function hold(client: Queryable, jobs: JobKey[]): Promise<void> {
  if (jobs.length === 0) return;
  await client.$executeRaw`
    INSERT INTO retention_holds AS held (source_id, job_id, held_at, check_at)
    SELECT DISTINCT source_id, job_id, now(), now() FROM ${wanted(jobs)}
    ON CONFLICT (source_id, job_id) DO UPDATE
    SET check_at = now() + least((now() - held.held_at) / 4, interval '6 hours') WHERE NOT held.erase`;
}

/** An erasure's hold stays: it is released only by finishing the erasure. */
export async function release(client: Queryable, jobs: JobKey[]): Promise<void> {
  await client.$executeRaw`DELETE FROM retention_holds AS held USING ${wanted(jobs)} WHERE ${isWanted("held")} AND NOT erase`;
}
