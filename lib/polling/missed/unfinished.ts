import { db, type Queryable } from "@/lib/db/client";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { ListedJob } from "@/lib/providers/types";
import { allSources, requireSourceById } from "@/lib/sources/cache";
import { sourceIdsWithLists } from "@/lib/sources/list-check";
import type { Source } from "@/lib/sources/source";
import { drain } from "@/lib/work/drain";
import { apiAccess } from "../api-access";
import { roomForReads } from "../budget";
import { readList } from "./read-list";
import { outstandingAmong, recover } from "./triage";

/** For this long after a job ends, its webhook or one of the first retries may be on its way. */
const WEBHOOK_GRACE_MS = 120_000;
const REVISIT_AFTER_MS = 300_000;
const REVISITS_AT_ONCE = 2;

/** Recovers the jobs whose webhooks are overdue, and notes those for which it is too early to say. */
export async function recoverOrRevisit(client: Queryable, source: Source, jobs: ListedJob[]): Promise<void> {
  const outstanding = await outstandingAmong(client, source, jobs, true);
  const now = Date.now();
  const isOverdue = ({ finishedAt }: ListedJob) =>
    finishedAt !== null && finishedAt.getTime() <= now - WEBHOOK_GRACE_MS;
  await recover(client, source, outstanding.filter(isOverdue), true);

  const sourceId = source.id;
  await client.unfinishedJob.deleteMany({
    where: { sourceId, jobId: { in: jobs.map(({ jobId }) => jobId) } },
  });
  await client.unfinishedJob.createMany({
    data: outstanding
      .filter((job) => !isOverdue(job))
      .map(({ jobId, finishedAt }) => ({
        sourceId,
        jobId,
        dueAt: new Date(now + (finishedAt ? WEBHOOK_GRACE_MS : REVISIT_AFTER_MS)),
      })),
    skipDuplicates: true,
  });
}

/** The job as the provider has it now, null if there is no more to learn of it, or a wait before the next try. */
async function revisit(sourceId: number, jobId: string): Promise<ListedJob | null | { waitMs: number }> {
  if (await db().job.count({ where: { sourceId, jobId, outcome: { not: "pending" } } })) return null;
  const source = await requireSourceById(sourceId);
  const result = await readList(source, "bulk", (list, connection) => list.entry(connection, jobId));
  if (!(result instanceof ProviderApiError)) return result;
  return result.failure === "not_found" ? null : { waitMs: REVISIT_AFTER_MS };
}

/** Each is read by itself, so that a job that runs for days does not hold back the place in the list. */
export const revisitingUnfinished = drain({
  name: "unfinished jobs",
  everyMs: 10_000,

  async dueKeys() {
    const ids = await sourceIdsWithLists();
    if (ids.length === 0) return [];
    const due = await db().$queryRaw<{ id: number }[]>`
      SELECT id FROM unnest(${ids}::int[]) AS id
      WHERE (SELECT min(due_at) FROM unfinished_jobs WHERE source_id = id) <= ${new Date()}`;
    return due.map(({ id }) => id);
  },

  async due(sourceId, taken: { sourceId: number; jobId: string }[], limit) {
    const access = apiAccess(await requireSourceById(sourceId));
    const room = access ? await roomForReads(access, "bulk") : 0;
    const items = await db().unfinishedJob.findMany({
      where: { sourceId, dueAt: { lte: new Date() }, jobId: { notIn: taken.map(({ jobId }) => jobId) } },
      orderBy: { dueAt: "asc" },
      take: Math.max(0, Math.min(limit, room - taken.length)),
    });
    return { items, concurrency: REVISITS_AT_ONCE };
  },

  handle: ({ sourceId, jobId }) => revisit(sourceId, jobId),

  async settle(client, sourceId, handled) {
    const source = (await allSources()).find(({ id }) => id === sourceId);
    // It has been deleted, and its rows with it.
    if (!source) return;
    const read = handled.flatMap(({ item, result }) =>
      result && "jobId" in result ? { ...result, jobId: item.jobId } : [],
    );
    await recoverOrRevisit(client, source, read);
    for (const { item, result } of handled) {
      const where = { sourceId, jobId: item.jobId };
      if (result === null) await client.unfinishedJob.deleteMany({ where });
      else if ("waitMs" in result) {
        await client.unfinishedJob.updateMany({
          where,
          data: { dueAt: new Date(Date.now() + result.waitMs) },
        });
      }
    }
  },
});
