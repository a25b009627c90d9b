import { db, Prisma, type Queryable } from "@/lib/db/client";
import type { StoreStatus } from "./schemas";
import { inUse } from "./store";

export const CHECK_EVERY_MS = 10_000;

/** Those of the instances that still run. */
export const recentChecks = (client: Queryable = db()) =>
  client.$queryRaw<
    { instance: string; store: string; isWorker: boolean; seesStore: boolean; trouble: string | null }[]
  >`
    SELECT instance, store, is_worker AS "isWorker", sees_store AS "seesStore", trouble FROM store_checks
    WHERE checked_at > now() - ${3 * CHECK_EVERY_MS} * interval '1 ms' ORDER BY instance`;

export const KEPT_TOTALS =
  "SELECT coalesce(sum(files), 0)::float8 AS files, coalesce(sum(bytes), 0)::float8 AS bytes FROM file_totals";

export async function keptTotals(): Promise<{ files: number; bytes: number }> {
  const [totals] = await db().$queryRaw<[{ files: number; bytes: number }]>(Prisma.raw(KEPT_TOTALS));
  return totals;
}

/** Keeps the sum quick to read. */
export async function foldTotals(): Promise<void> {
  await db().$executeRaw`
    WITH folded AS (DELETE FROM file_totals WHERE (SELECT count(*) > 1 FROM file_totals) RETURNING files, bytes)
    INSERT INTO file_totals (files, bytes) SELECT sum(files), sum(bytes) FROM folded HAVING count(*) > 0`;
}

export async function storeStatus(): Promise<StoreStatus> {
  const [checks, totals] = await Promise.all([recentChecks(), keptTotals()]);
  const workers = checks.filter(({ isWorker }) => isWorker);
  const isPaused = inUse.store && workers.every(({ trouble }) => trouble);
  return {
    store: inUse.store?.name ?? null,
    ...totals,
    pausedBecause: isPaused
      ? (workers[0]?.trouble ?? "No worker that can reach the store is running.")
      : null,
    troubles: checks.flatMap(({ instance, trouble }) => (trouble ? { instance, message: trouble } : [])),
  };
}
