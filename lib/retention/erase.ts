import { noteChange, noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { type JobKey, keyOf, keyRows, lockJobs } from "@/lib/db/job-keys";
import { wakeCopiers } from "@/lib/files/queue";
import { hasBytesToRemove, removeBytesNow } from "@/lib/files/remove";
import { foldChanges } from "@/lib/jobs/summaries/fold";
import { requireSource } from "@/lib/sources/cache";
import { BATCH_ROWS, byIndexes, inBatches } from "./batch";
import { findCopies } from "./copies";
import { eraseContent, eraseUnreadDeliveries } from "./erase-content";
import { hasUndeliveredForward } from "./holds";
import type { Erasure } from "./schemas";

/** A delivery's id has the time of its first byte, which can be this long before it is stored. */
const SLOWEST_REQUEST_MS = 120_000;
/** An erasure that waits is also taken up as soon as its forwards are delivered, or more content arrives. */
const RECHECK_MS = 24 * 3_600_000;

type Hold = JobKey & { heldAt: Date; checkAt: Date };

async function eraseUnread(jobs: JobKey[], since?: Date): Promise<number> {
  const copies = await findCopies(jobs, since);
  const filed = await db().$queryRaw<{ id: string }[]>`
    SELECT id FROM ${keyRows(jobs)} AS wanted, LATERAL (
      SELECT id, verdict FROM deliveries WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) OFFSET 0
    ) AS delivery WHERE verdict = 'rejected'`;
  let erased = 0;
  for (const ids of inBatches([...copies, ...filed.map(({ id }) => id)]))
    erased += await eraseUnreadDeliveries(db(), ids);
  return erased;
}

/** From this commit on, whatever stores more content for one of the jobs leaves it to the job's hold. */
function markErased(jobs: JobKey[]): Promise<Hold[]> {
  return byIndexes(async (client) => {
    await lockJobs(client, jobs);
    await client.$executeRaw`
      UPDATE jobs SET erased_at = now() FROM ${keyRows(jobs)} AS wanted
      WHERE (jobs.source_id, jobs.job_id) = (wanted.source_id, wanted.job_id) AND erased_at IS NULL`;
    return client.$queryRaw<Hold[]>`
      INSERT INTO retention_holds (source_id, job_id, erase)
      SELECT source_id, job_id, true FROM ${keyRows(jobs)} AS wanted ORDER BY 1, 2
      ON CONFLICT (source_id, job_id) DO UPDATE SET erase = true, check_at = clock_timestamp()
      RETURNING source_id AS "sourceId", job_id AS "jobId", held_at AS "heldAt", check_at AS "checkAt"`;
  });
}

/** Whatever stores more content for an erased job moves its hold's `checkAt`, and the hold then stays due. */
async function continueErasures(holds: Hold[]): Promise<void> {
  const firstHeldAt = Math.min(...holds.map(({ heldAt }) => heldAt.getTime()));
  await eraseUnread(holds, new Date(firstHeldAt - SLOWEST_REQUEST_MS));
  await byIndexes(async (client) => {
    const { waiting } = await eraseContent(client, holds);
    const unmoved = await client.$queryRaw<JobKey[]>`
      SELECT source_id AS "sourceId", job_id AS "jobId" FROM (
        SELECT * FROM json_to_recordset(${JSON.stringify(holds)}::json)
          AS ("sourceId" int, "jobId" text COLLATE "C", "checkAt" timestamptz) ORDER BY 1, 2
      ) AS seen, LATERAL (
        SELECT source_id, job_id, check_at FROM retention_holds
        WHERE (source_id, job_id) = ("sourceId", "jobId") FOR UPDATE OFFSET 0
      ) AS held WHERE check_at = "checkAt"`;
    const waitingKeys = new Set(waiting.map(keyOf));
    const kept = unmoved.filter((job) => waitingKeys.has(keyOf(job)));
    const ended = unmoved.filter((job) => !waitingKeys.has(keyOf(job)));
    await client.$executeRaw`
      WITH put_off AS (
        UPDATE retention_holds AS held SET check_at = ${new Date(Date.now() + RECHECK_MS)} FROM ${keyRows(kept)} AS wanted
        WHERE (held.source_id, held.job_id) = (wanted.source_id, wanted.job_id))
      DELETE FROM retention_holds AS held USING ${keyRows(ended)} AS wanted
      WHERE (held.source_id, held.job_id) = (wanted.source_id, wanted.job_id)`;
  });
  wakeCopiers();
}

/** Erases jobs that exist, each named once, and counts the unread deliveries that went with them. Safe to repeat. */
export async function eraseJobs(jobs: JobKey[]): Promise<{ unreadDeliveries: number }> {
  if (jobs.length === 0) return { unreadDeliveries: 0 };
  // The long search comes first, so that no lock waits for it and no job is called erased without it.
  const unreadDeliveries = await eraseUnread(jobs);
  await continueErasures(await markErased(jobs));
  await removeBytesNow(jobs);
  // The changes that wait to be summarized hold the text of their errors.
  await foldChanges();
  return { unreadDeliveries };
}

/** Leaves out the jobs that do not exist. */
export async function readErasures(jobs: JobKey[]): Promise<(JobKey & Erasure)[]> {
  const rows = await db().$queryRaw<(JobKey & { erasedAt: Date | null; isWaiting: boolean })[]>`
    SELECT source_id AS "sourceId", job_id AS "jobId", erased_at AS "erasedAt", ${hasBytesToRemove("wanted")} OR (
      SELECT erase FROM retention_holds WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id)) IS TRUE AS "isWaiting"
    FROM ${keyRows(jobs)} AS wanted, LATERAL (
      SELECT erased_at FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) LIMIT 1) AS job`;
  return rows.map(({ erasedAt, isWaiting, ...key }) => ({
    ...key,
    state: !erasedAt ? "none" : isWaiting ? "waiting" : "erased",
    erasedAt: erasedAt?.toISOString() ?? null,
  }));
}

export async function readErasure(slug: string, jobId: string): Promise<Erasure> {
  const [job] = await readErasures([{ sourceId: (await requireSource(slug)).id, jobId }]);
  if (!job) throw new AppError("not_found", "There is no such job.");
  return { state: job.state, erasedAt: job.erasedAt };
}

export async function eraseJob(slug: string, jobId: string): Promise<Erasure> {
  const key = { sourceId: (await requireSource(slug)).id, jobId };
  const { state } = await readErasure(slug, jobId);
  const hasBodies = () => db().delivery.count({ where: { ...key, body: { not: null } }, take: 1 });
  if (state === "waiting" || (state === "erased" && !(await hasBodies()))) noteNoChange();
  if ((await eraseJobs([key])).unreadDeliveries > 0) noteChange("Erased rejected or unrecognized deliveries");
  return readErasure(slug, jobId);
}

/** Goes on with the erasures for which more has arrived, or whose forwards no longer wait. */
export async function finishErasures(claim = { carryOn: true }): Promise<void> {
  let after: JobKey = { sourceId: -1, jobId: "" };
  while (claim.carryOn) {
    const ready = await db().$queryRaw<Hold[]>`
      SELECT source_id AS "sourceId", job_id AS "jobId", held_at AS "heldAt", check_at AS "checkAt"
      FROM retention_holds AS held
      WHERE erase AND (source_id, job_id) > (${after.sourceId}::int, ${after.jobId}) AND (check_at <= now() OR NOT ${hasUndeliveredForward("held")})
      ORDER BY source_id, job_id LIMIT ${BATCH_ROWS}`;
    const last = ready.at(-1);
    if (!last) return;
    await continueErasures(ready);
    await foldChanges();
    after = last;
  }
}
