import { db } from "@/lib/db/client";
import { requireSourceById } from "@/lib/sources/cache";
import { type ApiAccess, apiAccess, sourcesWithKey } from "./api-access";
import { reserve, roomForReads } from "./budget";
import { concurrencyOf } from "./concurrency";
import type { Schedule } from "./policy";
import { POLL_REASONS } from "./schemas";

export interface DuePoll extends Schedule {
  access: ApiAccess;
  jobId: string;
}

/** A source with no key, or no room in its budget, is passed over. Its polls stay due. */
export async function dueSources(): Promise<number[]> {
  const keyed = await sourcesWithKey();
  if (keyed.length === 0) return [];
  // Ordered, so that the planner takes the index however few rows it believes there are.
  const due = await db().$queryRaw<{ id: number }[]>`
    SELECT DISTINCT source.id
    FROM unnest(${keyed.map(({ source }) => source.id)}::int[]) AS source (id),
      unnest(${[...POLL_REASONS]}::text[]) AS wanted (reason),
      LATERAL (
        SELECT FROM polls WHERE source_id = source.id AND reason = wanted.reason AND due_at <= now()
        ORDER BY due_at LIMIT 1
      ) AS due`;
  const withRoom: number[] = [];
  for (const access of keyed) {
    const { id } = access.source;
    if (due.some((source) => source.id === id) && (await roomForReads(access, "poll")) > 0) withRoom.push(id);
  }
  return withRoom;
}

/**
 * The reasons take turns, and so do the oldest and newest of each, so that nothing waits behind a backlog.
 * Ties are broken at random, which keeps that fair when only one is read. A locked row is left for later,
 * since its poll could not be recorded.
 */
function readDue(sourceId: number, takenIds: string[], limit: number) {
  return db().$queryRaw<Omit<DuePoll, "access">[]>`
    SELECT job_id AS "jobId", due.reason, attempts, last_error AS "lastError", overdue_at AS "overdueAt"
    FROM unnest(${[...POLL_REASONS]}::text[]) AS wanted (reason), LATERAL (
      SELECT *, row_number() OVER (ORDER BY due_at) AS turn FROM (
        SELECT * FROM polls
        WHERE source_id = ${sourceId} AND reason = wanted.reason AND due_at <= now()
          AND job_id <> ALL (${takenIds}::text[])
        ORDER BY due_at LIMIT ${limit} FOR SHARE SKIP LOCKED) AS oldest
      UNION ALL
      SELECT *, row_number() OVER (ORDER BY due_at DESC) FROM (
        SELECT * FROM polls
        WHERE source_id = ${sourceId} AND reason = wanted.reason AND due_at <= now()
          AND job_id <> ALL (${takenIds}::text[])
        ORDER BY due_at DESC LIMIT ${limit} FOR SHARE SKIP LOCKED) AS newest
    ) AS due
    GROUP BY job_id, due.reason, attempts, last_error, overdue_at
    ORDER BY min(turn), random() LIMIT ${limit}`;
}

/** Only as many as can start at once, since each is reserved from the rate limit here. */
export async function duePolls(sourceId: number, taken: DuePoll[], limit: number) {
  const access = apiAccess(await requireSourceById(sourceId));
  if (!access) return { items: [], concurrency: 0 };
  const concurrency = concurrencyOf(access);
  const wanted = Math.min(limit, concurrency - taken.length, await roomForReads(access, "poll"));
  const takenIds = taken.map(({ jobId }) => jobId);
  const due = wanted > 0 ? await readDue(sourceId, takenIds, wanted) : [];
  const isReserved = due.length > 0 && (await reserve(access, "reads", "poll", due.length)) === 0;
  const maxGapSeconds = access.api.maxPollGapSeconds;
  return { items: isReserved ? due.map((poll) => ({ ...poll, access, maxGapSeconds })) : [], concurrency };
}
