import { db, type Queryable } from "@/lib/db/client";
import type { Handled } from "@/lib/work/drain";
import type { DuePoll } from "./due";
import { isStalled, type Polled, scheduleAfter } from "./policy";

/** For a finished job. One that is still awaited keeps its row. */
export async function stopPolling(sourceId: number, jobId: string): Promise<void> {
  await db().poll.deleteMany({ where: { sourceId, jobId, overdueAt: null } });
}

/** An awaited job is shown as given up; a finished one just goes without its details. The job is locked first. */
export async function giveUp(sourceId: number, jobId: string, why: string): Promise<void> {
  await db().$executeRaw`
    UPDATE polls SET given_up_at = now(), due_at = NULL, last_error = ${why}
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND overdue_at IS NOT NULL
      AND (SELECT true FROM jobs WHERE source_id = ${sourceId} AND job_id = ${jobId} FOR NO KEY UPDATE)`;
  await stopPolling(sourceId, jobId);
}

/** For a finished job whose cost, or a fresh link, is still to come. The job is locked first, as by all who add to `polls`. */
export async function pollAgainSoon(sourceId: number, jobId: string): Promise<void> {
  await db().$executeRaw`
    INSERT INTO polls (source_id, job_id, reason, due_at)
    SELECT source_id, job_id, 'details', now() + interval '2 s' FROM jobs
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND outcome <> 'pending' FOR SHARE
    ON CONFLICT (source_id, job_id) DO UPDATE SET reason = 'details', due_at = EXCLUDED.due_at, attempts = 0
    WHERE polls.reason <> 'details'`;
}

/**
 * Sets the time of each job's next poll, or gives it up. A row that has changed since it was read stays as it is.
 * So does a locked one, since waiting for it could deadlock with ingest. Giving up needs the job's lock as well.
 * A job that was given up for want of a working key is still due, and starts over with its first real answer.
 */
export async function recordPolls(client: Queryable, sourceId: number, polls: Handled<DuePoll, Polled>[]) {
  const [{ now }] = await client.$queryRaw<[{ now: Date }]>`SELECT now()`;
  const rows = polls.map(({ item, result }) => ({
    jobId: item.jobId,
    reason: item.reason,
    attemptsBefore: item.attempts,
    isStalled: isStalled(result),
    ...scheduleAfter(item, result, now),
  }));
  await client.$executeRaw`
    WITH unchanged AS (
      SELECT polled.*, poll.address, "dueAt" IS NULL AND poll.overdue_at IS NULL AS is_dropped
      FROM json_to_recordset(${JSON.stringify(rows)}::json) AS polled ("jobId" text COLLATE "C", reason text,
        "attemptsBefore" int, attempts int, "dueAt" timestamptz, "lastError" text, "lastStatus" text, "isStalled" boolean),
      LATERAL (
        SELECT ctid AS address, * FROM polls WHERE source_id = ${sourceId} AND job_id = "jobId"
        LIMIT 1 FOR UPDATE SKIP LOCKED
      ) AS poll
      WHERE (poll.reason, poll.attempts) = (polled.reason, "attemptsBefore") AND poll.due_at IS NOT NULL
        AND ("dueAt" IS NOT NULL OR poll.overdue_at IS NULL OR (
          SELECT true FROM jobs WHERE (source_id, job_id) = (poll.source_id, poll.job_id) FOR NO KEY UPDATE SKIP LOCKED))
    ), dropped AS (
      DELETE FROM polls WHERE ctid = ANY (ARRAY(SELECT address FROM unchanged WHERE is_dropped))
    )
    UPDATE polls SET attempts = unchanged.attempts, due_at = "dueAt", last_poll_at = now(),
      last_error = "lastError", last_status = coalesce("lastStatus", last_status),
      stalled_since = CASE WHEN "isStalled" THEN coalesce(stalled_since, due_at) END,
      given_up_at = CASE WHEN "dueAt" IS NULL THEN now() WHEN "isStalled" THEN given_up_at END
    FROM unchanged
    WHERE polls.ctid = ANY (ARRAY(SELECT address FROM unchanged WHERE NOT is_dropped)) AND job_id = "jobId"`;
}
