import { db } from "@/lib/db/client";
import type { DetailBackfill } from "@/lib/db/generated/client";
import { jobEvent } from "@/lib/providers/shared/events";
import type { ApiAccess } from "./api-access";
import { fingerprintOf } from "./budget";

const JOBS_AT_A_TIME = 1_000;
/** More are queued only while fewer than this are due, so that a new job's details never wait long. */
const MAX_DUE = 100;
/** By then every instance knows of the key, and schedules the polls of new jobs itself. */
const KEY_SPREADS_SECONDS = 30;

/** The kinds whose webhooks leave details to a poll, given whether they state a cost. */
function kindsWithDetails({ source, api }: ApiAccess, costUsd: number | null): string[] {
  return source.provider.kinds.filter((kind) =>
    api.hasMoreDetails(
      kind,
      jobEvent("completed", { jobId: "", dedupeKey: "", rawEvent: "", kind, costUsd }),
    ),
  );
}

async function queueNextJobs(
  access: ApiAccess,
  { sourceId, fingerprint, afterTime, afterSeq }: DetailBackfill,
) {
  const dueNow = { sourceId, reason: "details", dueAt: { lte: new Date() } };
  if ((await db().poll.count({ where: dueNow, take: MAX_DUE })) === MAX_DUE) return;
  await db().$executeRaw`
    WITH walked AS (
      SELECT source_id, job_id, created_at, seq, overflow,
        source_id = ${sourceId} AND outcome <> 'pending' AND NOT test AND erased_at IS NULL AND (overflow
          OR (NOT coalesce(details_read, model IS NOT NULL) AND kind = ANY (CASE WHEN cost_usd IS NULL
            THEN ${kindsWithDetails(access, null)}::text[] ELSE ${kindsWithDetails(access, 0)}::text[] END)))
          AS lacks_details
      FROM jobs
      WHERE (created_at, seq) > (coalesce(${afterTime}::timestamptz, '-infinity'), ${afterSeq ?? 0}::bigint)
      ORDER BY created_at, seq LIMIT ${JOBS_AT_A_TIME}
    ), queued AS (
      INSERT INTO polls (source_id, job_id, reason, due_at)
      SELECT source_id, job_id, CASE WHEN overflow THEN 'overflow' ELSE 'details' END, now()
      FROM walked WHERE lacks_details ORDER BY job_id
      ON CONFLICT DO NOTHING
    ), last AS (
      SELECT created_at, seq FROM walked ORDER BY created_at DESC, seq DESC LIMIT 1
    )
    UPDATE detail_backfills SET after_time = coalesce((SELECT created_at FROM last), after_time),
      after_seq = coalesce((SELECT seq FROM last), after_seq),
      done = (SELECT count(*) FROM walked) < ${JOBS_AT_A_TIME}
        AND started_at < now() - ${KEY_SPREADS_SECONDS}::int * interval '1 s'
    WHERE source_id = ${sourceId} AND fingerprint = ${fingerprint}`;
}

/**
 * Schedules polls for the jobs that finished while their source had no key, or another one. The history is
 * walked once for each key, a batch with each call, so ingest does nothing for a source that has none.
 */
export async function backfillDetails(sourcesWithKey: ApiAccess[]): Promise<void> {
  const wanted = sourcesWithKey.filter((access) => kindsWithDetails(access, null).length > 0);
  const walks = await db().detailBackfill.findMany();
  const accessOf = ({ sourceId, fingerprint }: DetailBackfill) =>
    wanted.find((access) => access.source.id === sourceId && fingerprintOf(access) === fingerprint);

  for (const { sourceId, fingerprint } of walks.filter((walk) => !accessOf(walk))) {
    await db().detailBackfill.deleteMany({ where: { sourceId, fingerprint } });
  }
  for (const access of wanted) {
    const data = { sourceId: access.source.id, fingerprint: fingerprintOf(access) };
    const walk =
      walks.find((each) => accessOf(each) === access) ??
      (await db().detailBackfill.createManyAndReturn({ data, skipDuplicates: true }))[0];
    if (walk && !walk.done) await queueNextJobs(access, walk);
  }
}
