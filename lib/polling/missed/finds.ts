import { z } from "zod";
import { noteNoChange } from "@/lib/auth/audit-notes";
import { isoTime, type Page, type PageQuery } from "@/lib/common/schemas";
import { db } from "@/lib/db/client";
import { decodeCursor, toPage } from "@/lib/db/paging";
import type { Source } from "@/lib/sources/source";
import { requireApiAccess } from "../api-access";
import { expectJobsIn } from "../expect";
import { MAX_JOBS_PER_REQUEST } from "../limits";
import { exactJobId, type MissedChoice, type MissedJob } from "../schemas";

const KEEP_FINDS_DAYS = 30;

const position = z.tuple([isoTime.refine((time) => time >= "1970"), exactJobId]);

const chosen = (source: Source, { jobIds }: MissedChoice) => ({
  sourceId: source.id,
  dismissedAt: null,
  jobId: jobIds && { in: jobIds },
});

export async function listMissedJobs(source: Source, { limit, cursor }: PageQuery): Promise<Page<MissedJob>> {
  const [before, beforeId] = cursor ? decodeCursor(cursor, position) : ["infinity", ""];
  const rows = await db().$queryRaw<(Omit<MissedJob, "finishedAt"> & { finishedAt: Date })[]>`
    SELECT job_id AS "jobId", model, status, finished_at AS "finishedAt", webhook_origin AS "webhookOrigin"
    FROM missed_jobs AS missed
    WHERE source_id = ${source.id} AND dismissed_at IS NULL
      AND (finished_at, job_id) < (${before}::text::timestamptz, ${beforeId})
      AND NOT EXISTS (SELECT FROM jobs WHERE (source_id, job_id) = (missed.source_id, missed.job_id))
    ORDER BY finished_at DESC, job_id DESC LIMIT ${limit + 1}`;
  const jobs = rows.map((row) => ({ ...row, finishedAt: row.finishedAt.toISOString() }));
  return toPage(jobs, limit, ({ finishedAt, jobId }) => [finishedAt, jobId]);
}

/** Each becomes an expected job that is polled at once, and so is stored and forwarded like any other. */
export async function importMissedJobs(source: Source, choice: MissedChoice): Promise<number> {
  requireApiAccess(source);
  await forgetSettledFinds();
  let imported = 0;
  for (;;) {
    const count = await db().$transaction(async (client) => {
      const finds = await client.missedJob.findMany({
        where: chosen(source, choice),
        select: { jobId: true, kind: true, model: true },
        take: MAX_JOBS_PER_REQUEST,
      });
      await expectJobsIn(
        client,
        finds.map((find) => ({ ...find, source, pollNow: true })),
      );
      const jobIds = finds.map((find) => find.jobId);
      return (await client.missedJob.deleteMany({ where: chosen(source, { jobIds }) })).count;
    });
    if (count === 0) break;
    imported += count;
  }
  if (imported === 0) noteNoChange();
  return imported;
}

export async function dismissMissedJobs(source: Source, choice: MissedChoice): Promise<number> {
  const where = chosen(source, choice);
  const { count } = await db().missedJob.updateMany({ where, data: { dismissedAt: new Date() } });
  if (count === 0) noteNoChange();
  return count;
}

/**
 * A job is not missed once it has reached this source, or another with the same provider. What checks
 * have found is also forgotten in time, since an account that serves other endpoints adds to it for ever.
 */
export async function forgetSettledFinds(): Promise<void> {
  await db().$executeRaw`
    DELETE FROM missed_jobs AS missed USING sources AS source
    WHERE source.id = missed.source_id AND (
      (automatic OR dismissed_at IS NOT NULL) AND found_at < now() - ${KEEP_FINDS_DAYS}::int * interval '1 day'
      OR dismissed_at IS NULL AND EXISTS (SELECT FROM sources AS receiver WHERE provider = source.provider
        AND (SELECT true FROM jobs WHERE source_id = receiver.id AND job_id = missed.job_id)))`;
}
