import { db } from "@/lib/db/client";
import { runBatch } from "./batch";
import { pruneBodies, prunePollReplies, pruneStrays } from "./prune-deliveries";
import { pruneFiles } from "./prune-files";
import { pruneFeed, pruneJobs, prunePrompts, revisitHolds } from "./prune-jobs";
import { pruneSentBodies } from "./prune-sent";
import type { Ages } from "./schemas";

/** One pass over all that is older than the ages. `afterBatch` can rest, to leave room for live traffic. */
export async function pruneToEnd(
  afterBatch?: (tookMs: number) => Promise<unknown>,
  claim = { carryOn: true },
): Promise<void> {
  const [ages] = await db().$queryRaw<(Ages & { startedAt: Date })[]>`
    SELECT now() AS "startedAt", body_days AS "bodyDays", job_days AS "jobDays", file_days AS "fileDays" FROM retention
    WHERE num_nonnulls(body_days, job_days, file_days) > 0`;
  if (!ages) return;
  const { startedAt, ...days } = ages;

  // Rejected deliveries go before jobs do: recovered later, one would make a job behind the saved position.
  for (const step of [
    revisitHolds,
    pruneStrays,
    pruneJobs,
    pruneFeed(),
    pruneBodies,
    prunePollReplies(),
    prunePrompts(),
    pruneSentBodies(),
    pruneFiles(),
  ]) {
    for (let isMore = true; isMore; ) {
      if (!claim.carryOn) return;
      const batchStart = performance.now();
      isMore = await runBatch(startedAt, step);
      if (isMore) await afterBatch?.(performance.now() - batchStart);
    }
  }
  await db().retention.updateMany({ where: days, data: { prunedAt: new Date() } });
}
