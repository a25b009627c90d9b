import { noteNoChange, noteTargetName } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import { type JobKey, keyRows } from "@/lib/db/job-keys";
import { requireSource } from "@/lib/sources/cache";
import { requireDestination, requireForward } from "./destinations";
import { chosenForwards, type ResendChoice } from "./resend-choice";
import { BATCH_ROWS } from "./tidy";
import { wakeSenders } from "./wake";
import { DOUBLE_CLICK, type UndeliveredState } from "./words";

/** This and the next are about a row of `forwards` that the statement calls `forward`. */
const START_AFRESH = Prisma.sql`state = 'pending', queued_at = now(), due_at = now(), not_before = NULL,
  resends = forward.resends + 1, failures = 0, failing_since = NULL, is_open = false`;

const WAS_JUST_RESENT = Prisma.sql`(forward.resends > 0 AND forward.state <> 'dead'
  AND forward.queued_at > now() - ${Prisma.raw(DOUBLE_CLICK)})`;

type ResendOptions = ResendChoice & { client?: Queryable };
type ResentJob = JobKey & { destinationIds: number[] };

/** Queues the forwards that `chosenForwards` picks, and returns where each job is going. */
export async function queueResends(
  jobs: JobKey[],
  { client = db(), ...choice }: ResendOptions = {},
): Promise<ResentJob[]> {
  const resent = await client.$queryRaw<(ResentJob & { isNew: boolean })[]>`
    WITH locked_destination AS MATERIALIZED (
      SELECT * FROM destinations WHERE deleted_at IS NULL ORDER BY id FOR NO KEY UPDATE
    ), locked_job AS MATERIALIZED (
      -- Pruning passes over a locked job, and one that it has just removed is not found.
      SELECT jobs.* FROM ${keyRows(jobs)} AS wanted JOIN jobs USING (source_id, job_id) FOR KEY SHARE OF jobs
    ), chosen_forward AS (
      ${chosenForwards(Prisma.sql`locked_job`, Prisma.sql`locked_destination`, choice)}
    ), queued_forward AS (
      INSERT INTO forwards AS forward
        (destination_id, source_id, job_id, event_key, notice, noticed_at, job_created_at, job_seq, resends)
      SELECT destination_id, source_id, job_id, event_key, notice, noticed_at, created_at, seq, 1 FROM chosen_forward
      ORDER BY seq, destination_id
      ON CONFLICT (source_id, job_id, event_key, destination_id) DO UPDATE SET ${START_AFRESH}
      WHERE NOT ${WAS_JUST_RESENT} RETURNING 1
    )
    SELECT source_id AS "sourceId", job_id AS "jobId", array_agg(destination_id) AS "destinationIds",
      EXISTS (SELECT FROM queued_forward) AS "isNew"
    FROM chosen_forward GROUP BY source_id, job_id`;
  if (resent[0]?.isNew) wakeSenders();
  else noteNoChange();
  return resent;
}

/** As `queueResends`, and returns how many forwards are on their way. */
export async function resendJobs(jobs: JobKey[], options?: ResendOptions): Promise<number> {
  return (await queueResends(jobs, options)).flatMap((job) => job.destinationIds).length;
}

export async function requireJobToResend(slug: string, jobId: string) {
  const { id: sourceId } = await requireSource(slug);
  const job = await db().job.findUnique({
    where: { sourceId_jobId: { sourceId, jobId } },
    select: { sourceId: true, jobId: true, outcomeKey: true, test: true },
  });
  if (!job) throw new AppError("not_found", "There is no such job.");
  return job;
}

export async function resendJob(
  slug: string,
  jobId: string,
  destinationId?: number,
  forwarding?: UndeliveredState,
): Promise<number> {
  const job = await requireJobToResend(slug, jobId);
  if (!job.outcomeKey && !forwarding)
    throw new AppError("conflict", "This job has not finished, so there is nothing to send.");
  if (destinationId !== undefined) await requireDestination(destinationId);
  else if (job.test && !forwarding)
    throw new AppError(
      "conflict",
      "A test job is not forwarded automatically. Name the destination to send it to.",
    );

  const queued = await resendJobs([job], { destinationId, forwarding });
  if (queued > 0) return queued;
  if (forwarding) throw new AppError("conflict", `This job has no ${forwarding} forward.`);
  throw new AppError(
    "conflict",
    "No destination's filters match this job. Add a destination, or change the filters of one.",
  );
}

/**
 * In a transaction: starts the first batch of a destination's forwards afresh, and returns them. `matching` is a
 * condition on the columns of `forwards`.
 */
export async function restartForwards(client: Queryable, destinationId: number, matching: Prisma.Sql) {
  // Someone is watching, so a destination that is being probed gets its next probe now.
  await client.$executeRaw`
    UPDATE destinations SET probe_at = CASE WHEN probe_at IS NOT NULL THEN now() END WHERE id = ${destinationId}`;
  return client.$queryRaw<(JobKey & { id: number })[]>`
    UPDATE forwards AS forward SET ${START_AFRESH} WHERE destination_id = ${destinationId} AND id = ANY (ARRAY(
      SELECT id FROM forwards AS forward WHERE destination_id = ${destinationId} AND ${matching}
      ORDER BY id LIMIT ${BATCH_ROWS}))
    RETURNING id::float8, source_id AS "sourceId", job_id AS "jobId"`;
}

export async function resendForward(destinationId: number, forwardId: string): Promise<number> {
  noteTargetName((await requireDestination(destinationId)).name);
  const { length } = await db().$transaction((client) =>
    restartForwards(client, destinationId, Prisma.sql`id = ${forwardId}::bigint AND NOT ${WAS_JUST_RESENT}`),
  );
  if (length > 0) wakeSenders();
  else {
    await requireForward(destinationId, forwardId);
    noteNoChange();
  }
  return 1;
}
