import { db } from "@/lib/db/client";
import { runBatch } from "./batch";
import { pruneBodies, prunePollReplies, pruneStrays } from "./prune-deliveries";
import { pruneFeed, pruneJobs, revisitHolds } from "./prune-jobs";

/** One pass over all that is older than the ages. `afterBatch` can rest, to leave room for live traffic. */
export async function pruneToEnd(
  afterBatch?: (tookMs: number) => Promise<unknown>,
  claim = { carryOn: true },
): Promise<void> {
  const [ages] = await db().$queryRaw<{ startedAt: Date; bodyDays: number | null; jobDays: number | null }[]>`
    SELECT now() AS "startedAt", body_days AS "bodyDays", job_days AS "jobDays" FROM retention
    WHERE body_days IS NOT NULL OR job_days IS NOT NULL`;
  if (!ages) return;
  const { startedAt, ...days } = ages;

  // Rejected deliveries go before jobs do: recovered later, one would make a job behind the saved position.
  for (const step of [revisitHolds, pruneStrays, pruneJobs, pruneFeed(), pruneBodies, prunePollReplies()]) {
    for (let isMore = true; isMore; ) {
      if (!claim.carryOn) return;
      const batchStart = performance.now();
      isMore = await runBatch(startedAt, step);
      if (isMore) await afterBatch?.(performance.now() - batchStart);
    }
  }
  await db().retention.updateMany({ where: days, data: { prunedAt: new Date() } });
}
