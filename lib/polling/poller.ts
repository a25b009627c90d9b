import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/db/client";
import { allSources, requireSourceById } from "@/lib/sources/cache";
import { drain } from "@/lib/work/drain";
import { type ApiAccess, apiAccess } from "./api-access";
import { backfillDetails } from "./backfill";
import { reserve } from "./budget";
import { pollJob } from "./poll-job";
import { POLL_REASONS, type PollReason } from "./schemas";

const CONCURRENCY = 6;

interface DuePoll {
  access: ApiAccess;
  jobId: string;
  reason: PollReason;
}

export const polling = drain({
  name: "polls",
  everyMs: 1_000,

  /** A source with no key is passed over: its polls stay due until it has one. */
  async dueKeys() {
    const sourcesWithKey = (await allSources()).flatMap((source) => apiAccess(source) ?? []);
    await backfillDetails(sourcesWithKey);
    const sourceIds = sourcesWithKey.map(({ source }) => source.id);
    if (sourceIds.length === 0) return [];
    const due = await db().$queryRaw<{ id: number }[]>`
      SELECT DISTINCT source.id
      FROM unnest(${sourceIds}::int[]) AS source (id), unnest(${[...POLL_REASONS]}::text[]) AS wanted (reason),
      LATERAL (
        SELECT FROM polls WHERE source_id = source.id AND reason = wanted.reason AND due_at <= now()
        ORDER BY due_at LIMIT 1
      ) AS due`;
    return due.map(({ id }) => id);
  },

  async due(sourceId, taken: DuePoll[], limit) {
    const access = apiAccess(await requireSourceById(sourceId));
    if (!access) return { items: [], concurrency: 0 };
    const due = await db().$queryRaw<Omit<DuePoll, "access">[]>`
      SELECT job_id AS "jobId", wanted.reason FROM unnest(${[...POLL_REASONS]}::text[]) AS wanted (reason), LATERAL (
        SELECT job_id, row_number() OVER (ORDER BY due_at) AS turn FROM polls
        WHERE source_id = ${sourceId} AND reason = wanted.reason AND due_at <= now()
          AND job_id <> ALL (${taken.map(({ jobId }) => jobId)}::text[])
        ORDER BY due_at LIMIT ${limit}
      ) AS due ORDER BY turn, random() LIMIT ${limit}`;
    return { items: due.map((poll) => ({ ...poll, access })), concurrency: CONCURRENCY };
  },

  async handle({ access, jobId, reason }) {
    const waitMs = await reserve(access, "reads", reason === "details" ? "fill" : "overdue");
    if (waitMs > 0) await sleep(Math.min(waitMs, 1_000));
    else await pollJob(access, jobId, { scheduled: true });
  },

  async settle() {},
});
