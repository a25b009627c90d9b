import { Prisma } from "@/lib/db/client";
import { type JobKey, keyOf, keyRows } from "@/lib/db/job-keys";
import { sourcesWithKey } from "@/lib/polling/api-access";
import { BATCH_ROWS, type Batch, type Step } from "./batch";
import { hasUndeliveredForward, hold, release } from "./holds";
import { deliveredLately } from "./prune-files";
import { removeSentBodies } from "./prune-sent";
import { removeJobs } from "./remove-jobs";

interface Standing extends JobKey {
  /** A forward of it has not been delivered. */
  awaited: boolean;
  /** First heard of before the age of jobs. */
  old: boolean;
  /** Nothing has happened to it within that age, and nothing is about to. */
  quiet: boolean;
}

async function pruneBodiesOf({ client, bodiesBefore }: Batch, jobs: JobKey[]): Promise<void> {
  if (!bodiesBefore || jobs.length === 0) return;
  await client.$executeRaw`
    UPDATE deliveries SET body = NULL, query = NULL FROM ${keyRows(jobs)} AS wanted
    WHERE (deliveries.source_id, deliveries.job_id) = (wanted.source_id, wanted.job_id)
      AND received_at < ${bodiesBefore} AND verdict <> 'rejected' AND body IS NOT NULL`;
}

/** A younger delivery stays, and goes as a stray when it comes of age. */
async function removeWithOldDeliveries({ client, jobsBefore }: Batch, jobs: JobKey[]): Promise<void> {
  if (jobs.length === 0) return;
  await removeJobs(client, jobs);
  await client.$executeRaw`
    DELETE FROM retry_claims USING ${keyRows(jobs)} AS wanted
    WHERE (retry_claims.source_id, retry_claims.job_id) = (wanted.source_id, wanted.job_id)`;
  await client.$executeRaw`
    DELETE FROM deliveries USING ${keyRows(jobs)} AS wanted
    WHERE (deliveries.source_id, deliveries.job_id) = (wanted.source_id, wanted.job_id) AND received_at < ${jobsBefore}`;
}

/** Does to each job whatever is due and can be done now, and holds it for the rest. */
async function settle(batch: Batch, jobs: JobKey[]): Promise<void> {
  const { client, jobsBefore } = batch;
  if (jobs.length === 0) return;
  const pollable = (await sourcesWithKey()).map(({ source }) => source.id);
  const locked = await client.$queryRaw<JobKey[]>`
    SELECT jobs.source_id AS "sourceId", jobs.job_id AS "jobId"
    FROM ${keyRows(jobs)} AS wanted JOIN jobs USING (source_id, job_id)
    FOR UPDATE OF jobs SKIP LOCKED`;
  // One of these that is resent would start to wait without the lock on its job.
  await client.$executeRaw`
    SELECT FROM ${keyRows(locked)} AS wanted JOIN forwards USING (source_id, job_id)
    WHERE state IS NOT DISTINCT FROM 'delivered' FOR UPDATE OF forwards`;
  // A statement of its own, so that it sees every forward that was committed before the locks were taken.
  const standings = await client.$queryRaw<Standing[]>`
    SELECT jobs.source_id AS "sourceId", jobs.job_id AS "jobId",
      ${hasUndeliveredForward("jobs")} AS awaited,
      (jobs.created_at < ${jobsBefore}::timestamptz) IS TRUE AS old,
      (jobs.updated_at < ${jobsBefore}::timestamptz) IS TRUE
        -- A poll that has been due for the whole age, as with a refused key, is not going to be made.
        AND (jobs.source_id = ANY (${pollable}::int[]) AND polls.due_at IS NOT NULL
          AND coalesce(polls.stalled_since, polls.due_at) >= ${jobsBefore}) IS NOT TRUE
        AND (
          SELECT true FROM redeliveries WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id)
            AND requested_at >= ${jobsBefore} LIMIT 1) IS NULL
        -- A rejected or unrecognized delivery may be the outcome that the job is waiting for.
        AND (jobs.outcome <> 'pending' OR (
          SELECT true FROM deliveries WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id)
            AND received_at >= ${jobsBefore} LIMIT 1) IS NULL)
        AND NOT (${deliveredLately("wanted")} AND (
          SELECT true FROM files WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id)
            AND state IN ('waiting', 'kept') LIMIT 1) IS TRUE)
        AS quiet
    FROM ${keyRows(jobs)} AS wanted JOIN jobs USING (source_id, job_id) LEFT JOIN polls USING (source_id, job_id)`;

  const lockedKeys = new Set(locked.map(keyOf));
  const isFree = (job: Standing) => lockedKeys.has(keyOf(job)) && !job.awaited;
  const isExpired = (job: Standing) => job.old && job.quiet;
  const held = standings.filter((job) => !isFree(job) || (job.old && !job.quiet));
  const heldKeys = new Set(held.map(keyOf));

  await pruneBodiesOf(
    batch,
    standings.filter((job) => isFree(job) && !isExpired(job)),
  );
  await hold(client, held);
  await release(
    client,
    jobs.filter((job) => !heldKeys.has(keyOf(job))),
  );
  await removeWithOldDeliveries(
    batch,
    standings.filter((job) => isFree(job) && isExpired(job)),
  );
}

export const pruneJobs: Step = async (batch) => {
  const { client, jobsBefore, saved } = batch;
  if (!jobsBefore) return false;
  const jobs = await client.$queryRaw<(JobKey & { createdAt: Date; seq: bigint })[]>`
    SELECT source_id AS "sourceId", job_id AS "jobId", created_at AS "createdAt", seq FROM jobs
    WHERE (created_at, seq) > (coalesce(${saved.jobsAfterTime}::timestamptz, '-infinity'), ${saved.jobsAfterSeq ?? 0}::bigint)
      AND created_at < ${jobsBefore}
    ORDER BY created_at, seq LIMIT ${BATCH_ROWS}`;
  const last = jobs.at(-1);
  if (!last) return false;
  await settle(batch, jobs);
  await batch.save({ jobsAfterTime: last.createdAt, jobsAfterSeq: last.seq });
  return jobs.length === BATCH_ROWS;
};

export const revisitHolds: Step = async (batch) => {
  const jobs = await batch.client.retentionHold.findMany({
    where: { erase: false, checkAt: { lt: batch.startedAt } },
    orderBy: { checkAt: "asc" },
    take: BATCH_ROWS,
  });
  await settle(batch, jobs);
  return jobs.length === BATCH_ROWS;
};

/**
 * A prompt can come with any event, repeat or poll, so its age counts from the last of them. Its index holds
 * only the prompts that are still there, so this walk needs no saved position.
 */
export function prunePrompts(): Step {
  let after = { createdAt: new Date(0), seq: 0n };
  return async ({ client, bodiesBefore }) => {
    if (!bodiesBefore) return false;
    const jobs = await client.$queryRaw<(typeof after)[]>`
      WITH old_job AS (
        SELECT source_id, job_id, created_at, seq FROM jobs
        WHERE prompt IS NOT NULL AND created_at < ${bodiesBefore} AND updated_at < ${bodiesBefore}
          AND (created_at, seq) > (${after.createdAt}, ${after.seq}::bigint)
        ORDER BY created_at, seq LIMIT ${BATCH_ROWS} FOR NO KEY UPDATE SKIP LOCKED
      ), emptied AS (
        UPDATE jobs SET prompt = NULL FROM old_job
        WHERE (jobs.source_id, jobs.job_id) = (old_job.source_id, old_job.job_id) AND NOT ${hasUndeliveredForward("old_job")}
        RETURNING jobs.source_id, jobs.job_id
      -- A late resend holds the prompt too, and is not yet of age itself.
      ), emptied_attempt AS (${removeSentBodies(Prisma.sql`emptied`)})
      SELECT created_at AS "createdAt", seq FROM old_job ORDER BY 1, 2`;
    after = jobs.at(-1) ?? after;
    return jobs.length === BATCH_ROWS;
  };
}

/** The outcome feed has no index by job, but is nearly in order of time, so it is trimmed from its start. */
export function pruneFeed(): Step {
  let after = { xid: BigInt(Number.MIN_SAFE_INTEGER), seq: 0n };
  return async ({ client, jobsBefore }) => {
    if (!jobsBefore) return false;
    const [last] = await client.$queryRaw<(typeof after)[]>`
      WITH removed_change AS (
        DELETE FROM outcome_changes AS change USING (
          SELECT * FROM outcome_changes WHERE (xid, seq) > (${after.xid}::bigint, ${after.seq}::bigint)
          ORDER BY xid, seq LIMIT ${BATCH_ROWS}
        ) AS oldest JOIN events ON (events.source_id, events.dedupe_key) = (oldest.source_id, oldest.event_key)
        WHERE (change.xid, change.seq) = (oldest.xid, oldest.seq) AND events.received_at < ${jobsBefore}
        RETURNING change.xid, change.seq
      ) SELECT * FROM removed_change ORDER BY xid DESC, seq DESC LIMIT 1`;
    after = last ?? after;
    return last !== undefined;
  };
}
