import { AppError } from "@/lib/common/errors";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import { requireSource } from "@/lib/sources/cache";
import { requireDestination } from "./destinations";
import { takes } from "./queue-sql";
import { BATCH_ROWS } from "./tidy";
import { wakeSenders } from "./wake";

const START_AFRESH = Prisma.raw(`state = 'pending', queued_at = now(), due_at = now(), not_before = NULL,
  resends = forward.resends + 1, failures = 0, failing_since = NULL, early_retries = 0`);

/**
 * Sends each job's present outcome again, to the destinations that take it, or else to the one named.
 * Unfinished jobs are passed over, and so are test jobs unless a destination is named. Returns how many
 * forwards were queued.
 */
export async function resendJobs(
  jobs: { sourceId: number; jobId: string }[],
  { client = db(), destinationId }: { client?: Queryable; destinationId?: number } = {},
): Promise<number> {
  const chosen =
    destinationId === undefined
      ? Prisma.raw(`NOT job.test AND ${takes("job.source_id", "job.outcome")}`)
      : Prisma.sql`destination.id = ${destinationId}`;
  const queued = await client.$executeRaw`
    WITH destination AS MATERIALIZED (
      SELECT * FROM destinations WHERE deleted_at IS NULL ORDER BY id FOR NO KEY UPDATE
    ), job AS MATERIALIZED (
      SELECT job.* FROM unnest(${jobs.map((job) => job.sourceId)}::int[], ${jobs.map((job) => job.jobId)}::text[])
        AS wanted (source_id, job_id)
      JOIN jobs AS job ON (job.source_id, job.job_id) = (wanted.source_id, wanted.job_id COLLATE "C")
      -- Pruning passes over a locked job, and one that it has just removed is not found.
      FOR KEY SHARE OF job
    )
    INSERT INTO forwards AS forward (destination_id, source_id, job_id, event_key, job_created_at, job_seq, resends)
    SELECT DISTINCT destination.id, job.source_id, job.job_id, job.outcome_key, job.created_at, job.seq, 1
    FROM job JOIN destination ON ${chosen}
    WHERE job.outcome_key IS NOT NULL
    ORDER BY job.seq, destination.id
    ON CONFLICT (source_id, job_id, event_key, destination_id) DO UPDATE SET ${START_AFRESH}`;
  wakeSenders();
  return queued;
}

export async function resendJob(slug: string, jobId: string, destinationId?: number): Promise<number> {
  const { id: sourceId } = await requireSource(slug);
  const job = await db().job.findUnique({
    where: { sourceId_jobId: { sourceId, jobId } },
    select: { outcomeKey: true, test: true },
  });
  if (!job) throw new AppError("not_found", "There is no such job.");
  if (!job.outcomeKey)
    throw new AppError("conflict", "This job has not finished, so there is nothing to send.");
  if (destinationId !== undefined) await requireDestination(destinationId);
  else if (job.test)
    throw new AppError("conflict", "A test job goes only where you send it: name a destination.");

  const queued = await resendJobs([{ sourceId, jobId }], { destinationId });
  if (queued > 0) return queued;
  throw new AppError("conflict", "No destination takes this job. Add one, or widen its filters.");
}

/** In a transaction: starts the first batch of a destination's matching forwards afresh, and returns their ids. */
export async function restartForwards(
  client: Queryable,
  destinationId: number,
  matching: Prisma.Sql,
): Promise<number[]> {
  // Someone is watching, so a destination that is being probed gets its next probe now.
  await client.$executeRaw`
    UPDATE destinations SET probe_at = CASE WHEN probe_at IS NOT NULL THEN now() END WHERE id = ${destinationId}`;
  const rows = await client.$queryRaw<{ id: bigint }[]>`
    UPDATE forwards AS forward SET ${START_AFRESH} WHERE destination_id = ${destinationId} AND id = ANY (ARRAY(
      SELECT id FROM forwards WHERE destination_id = ${destinationId} AND ${matching} ORDER BY id LIMIT ${BATCH_ROWS}))
    RETURNING id`;
  return rows.map(({ id }) => Number(id));
}

export async function resendForward(destinationId: number, forwardId: string): Promise<number> {
  await requireDestination(destinationId);
  const { length } = await db().$transaction((client) =>
    restartForwards(client, destinationId, Prisma.sql`id = ${forwardId}::bigint`),
  );
  if (length === 0) throw new AppError("not_found", "There is no such forward.");
  wakeSenders();
  return length;
}
