import { type BulkItem, keepItems } from "@/lib/bulk/items";
import { startBulkRun } from "@/lib/bulk/runs";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { ERASE_KIND } from "@/lib/bulk/scope";
import { AppError } from "@/lib/common/errors";
import { db, Prisma } from "@/lib/db/client";
import { type JobKey, keyOf, keyRows } from "@/lib/db/job-keys";
import { withExactSearch } from "@/lib/jobs/exact-search";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { matchesFilter } from "@/lib/jobs/matching";
import { eraseJobs, readErasures } from "@/lib/retention/erase";
import { eraseUnreadDeliveries } from "@/lib/retention/erase-content";
import { hasUndeliveredForward } from "@/lib/retention/holds";
import type { ErasePreview } from "@/lib/retention/schemas";
import { countUnclaimed, unclaimedDeliveries } from "@/lib/retention/unclaimed";
import type { RunKind } from "@/lib/work/runs";
import type { BulkTargets } from "./schemas";
import { countTargets, type FilterText, filterAsOf, nextTargets, type Targets, targetsOf } from "./targets";

/** Each batch costs one search of the rejected bodies. */
const BATCH_SIZE = 1_000;
/** The pages of a rare filter are short, and a step must end. */
const MAX_PAGES = 20;

/** A batch is saved before it is erased, since that takes it out of the filter. A step that is cut off repeats it. */
interface Cursor {
  batch: JobKey[];
  nextPage: string | null;
}

async function nextBatch(targets: Targets, firstPage: string | null, asOf: Date): Promise<Cursor> {
  const batch: JobKey[] = [];
  let nextPage = firstPage;
  for (let pages = 0; pages < MAX_PAGES && batch.length < BATCH_SIZE; pages++) {
    const page = await nextTargets(targets, { cursor: nextPage, limit: BATCH_SIZE - batch.length, asOf });
    batch.push(...page.data);
    nextPage = page.nextCursor;
    if (nextPage === null) break;
  }
  return { batch, nextPage };
}

async function eraseBatch(batch: JobKey[], startedAt: Date): Promise<BulkItem[]> {
  await eraseJobs(await readErasures(batch));
  const erasures = new Map((await readErasures(batch)).map((job) => [keyOf(job), job]));
  return batch.map((job) => {
    const { state, erasedAt } = erasures.get(keyOf(job)) ?? {};
    if (!erasedAt) return { ...job, result: "no_such_job" };
    if (state === "waiting") return { ...job, result: "erasing" };
    return { ...job, result: new Date(erasedAt) < startedAt ? "already_erased" : "erased" };
  });
}

export const eraseKind: RunKind<Targets, Cursor> = {
  name: ERASE_KIND,
  async step({ id, filter: targets, cursor, createdAt, save }) {
    if (cursor) {
      const items = await eraseBatch(cursor.batch, createdAt);
      const next = cursor.nextPage === null ? null : await nextBatch(targets, cursor.nextPage, createdAt);
      return db().$transaction(async (client) =>
        save({ cursor: next, tallies: await keepItems(client, id, items), finished: !next }, client),
      );
    }
    // These go first: recovered meanwhile, one would make a job behind the cursor.
    for await (const ids of "filter" in targets
      ? unclaimedDeliveries(filterAsOf(targets.filter, createdAt))
      : []) {
      await db().$transaction(async (client) => {
        const tallies = { deliveries_erased: await eraseUnreadDeliveries(client, ids) };
        await save({ cursor, tallies, finished: false }, client);
      });
    }
    return save({ cursor: await nextBatch(targets, null, createdAt), tallies: {}, finished: false });
  },
};

/** All of a customer's webhooks may have been rejected. */
async function hasUnclaimed(filter: FilterText): Promise<boolean> {
  const parsed = jobFilterSchema.safeParse(filter).data;
  return parsed !== undefined && (await countUnclaimed(parsed)) > 0;
}

async function eraseTargetsOf({ jobs, filter }: BulkTargets): Promise<Targets> {
  if (!filter) return targetsOf({ jobs });
  // A script's empty variable makes a blank list, such as `source=`, which rules nothing out.
  const isCondition = (value: unknown) => [value ?? []].flat().length > 0;
  if (!Object.values(jobFilterSchema.parse(filter)).some(isCondition)) {
    throw new AppError(
      "invalid_request",
      "filter: is empty, so it would erase every job. If you mean that, set `to` to the present time.",
    );
  }
  // Left as it is, `customer:acme` would turn into a search for a text once the last such job was erased.
  const spelledOut = await withExactSearch(filter, hasUnclaimed);
  if (!jobFilterSchema.safeParse(spelledOut).success)
    throw new AppError("invalid_request", "filter: names too many metadata keys.");
  return { filter: spelledOut };
}

const countDeliveries = (targets: Targets) =>
  "filter" in targets ? countUnclaimed(jobFilterSchema.parse(targets.filter)) : 0;

/** The label says nothing of the filter, which may name the customer who is to be forgotten. */
export async function startErasure(request: BulkTargets, requestedBy: string): Promise<BulkRunView> {
  const targets = await eraseTargetsOf(request);
  const total = (await countTargets(targets)) + (await countDeliveries(targets));
  return startBulkRun(eraseKind, { filter: targets, total, label: "Erase content", requestedBy });
}

export async function previewErasure(request: BulkTargets): Promise<ErasePreview> {
  const given = await eraseTargetsOf(request);
  const targets =
    "jobs" in given
      ? given
      : { filter: { ...given.filter, to: filterAsOf(given.filter, new Date()).to.toISOString() } };
  const isTarget =
    "jobs" in targets
      ? Prisma.sql`(job.source_id, job.job_id) IN ${keyRows(targets.jobs)}`
      : await matchesFilter(jobFilterSchema.parse(targets.filter));
  const [counts] = await db().$queryRaw<[Omit<ErasePreview, "deliveries" | "filter">]>`
    WITH target AS (SELECT source_id, job_id, outcome, erased_at FROM jobs AS job WHERE ${isTarget})
    SELECT count(*)::int AS jobs, count(erased_at)::int AS "alreadyErased",
      count(*) FILTER (WHERE outcome = 'pending' AND erased_at IS NULL)::int AS unfinished,
      (SELECT count(*)::int FROM target WHERE ${hasUndeliveredForward("target")}) AS "awaitingForwards",
      (SELECT count(*)::int FROM target JOIN files USING (source_id, job_id) WHERE state = 'kept') AS files
    FROM target`;
  return {
    ...counts,
    deliveries: await countDeliveries(targets),
    filter: "filter" in targets ? targets.filter : null,
  };
}
