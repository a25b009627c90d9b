import { db } from "@/lib/db/client";
import type { DetailBackfill } from "@/lib/db/generated/client";
import { jobEvent } from "@/lib/providers/shared/events";
import type { Work } from "@/lib/work/work";
import { type ApiAccess, sourcesWithKey } from "./api-access";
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

/** Returns whether to go on at once. */
async function queueNextJobs(
  access: ApiAccess,
  { sourceId, fingerprint, afterTime, afterSeq }: DetailBackfill,
): Promise<boolean> {
  const dueNow = { sourceId, reason: "details", dueAt: { lte: new Date() } };
  if ((await db().poll.count({ where: dueNow, take: MAX_DUE })) === MAX_DUE) return false;
  const [batch] = await db().$queryRaw<{ isFull: boolean }[]>`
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
    ), last_walked AS (
      SELECT created_at, seq FROM walked ORDER BY created_at DESC, seq DESC LIMIT 1
    )
    UPDATE detail_backfills SET after_time = coalesce((SELECT created_at FROM last_walked), after_time),
      after_seq = coalesce((SELECT seq FROM last_walked), after_seq),
      done = (SELECT count(*) FROM walked) < ${JOBS_AT_A_TIME}
        AND started_at < now() - ${KEY_SPREADS_SECONDS}::int * interval '1 s'
    WHERE source_id = ${sourceId} AND fingerprint = ${fingerprint}
    RETURNING (SELECT count(*) FROM walked) = ${JOBS_AT_A_TIME} AS "isFull"`;
  return batch?.isFull ?? false;
}

async function sourcesWithDetails(): Promise<Map<number, ApiAccess>> {
  // A provider that soon deletes its results has nothing to say of earlier jobs.
  const wanted = (await sourcesWithKey()).filter(
    (access) => access.api.maxPollGapSeconds === undefined && kindsWithDetails(access, null).length > 0,
  );
  return new Map(wanted.map((access) => [access.source.id, access]));
}

/**
 * Schedules polls for the jobs that finished while their source had no key, or another one. The history is
 * walked once for each key, so ingest does nothing for a source that has none.
 */
export const backfillingDetails: Work = {
  name: "details of earlier jobs",
  everyMs: 5_000,

  /** Also a source that has lost its key: its walk is forgotten, in case the same key comes back. */
  async dueKeys() {
    const sources = await sourcesWithDetails();
    const due = new Set(sources.keys());
    for (const { sourceId, fingerprint, done } of await db().detailBackfill.findMany()) {
      const access = sources.get(sourceId);
      if (done && access && fingerprintOf(access) === fingerprint) due.delete(sourceId);
      else due.add(sourceId);
    }
    return [...due];
  },

  async run(claim) {
    const sourceId = Number(claim.key);
    const access = (await sourcesWithDetails()).get(sourceId);
    const fingerprint = access ? fingerprintOf(access) : "";
    await db().detailBackfill.deleteMany({ where: { sourceId, fingerprint: { not: fingerprint } } });
    if (!access) return;
    await db().detailBackfill.createMany({ data: { sourceId, fingerprint }, skipDuplicates: true });
    while (claim.carryOn) {
      const walk = await db().detailBackfill.findFirst({ where: { sourceId, fingerprint, done: false } });
      if (!walk || !(await queueNextJobs(access, walk))) return;
    }
  },
};
