import pLimit from "p-limit";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import { type JobKey, keyRows } from "@/lib/db/job-keys";
import { thumbnailKey } from "./link";
import { type Store, seenStore } from "./store";

/** The due time of a removed file that nobody can be copying, so that anyone may take it from the store. */
const AT_ONCE = new Date(0);
const REMOVALS_AT_ONCE = 8;

/** The links die with the commit. The bytes go afterwards, since a copy may be under way. */
export async function removeFilesOf(client: Queryable, jobs: JobKey[]): Promise<void> {
  await client.$executeRaw`
    UPDATE files SET state = 'removed', position = NULL, output = NULL, inline = NULL, error = NULL,
      sha256 = NULL, event_key = NULL,
      due_at = CASE WHEN state <> 'removed' AND coalesce(due_at <= now(), state = 'waiting') THEN now() ELSE ${AT_ONCE} END
    FROM ${keyRows(jobs)} AS wanted
    WHERE (files.source_id, files.job_id) = (wanted.source_id, wanted.job_id) AND output IS NOT NULL`;
}

export async function removeFromStore(store: Store, key: string): Promise<void> {
  await store.remove(key);
  await store.remove(thumbnailKey(key));
}

/** For removed files that have left the store. A row stays only while its job shows it. */
export async function recordRemovals(client: Queryable, ids: string[]): Promise<void> {
  await client.$executeRaw`
    WITH forgotten AS (DELETE FROM files WHERE id = ANY (${ids}::uuid[]) AND output IS NULL)
    UPDATE files SET due_at = NULL, kept_at = NULL WHERE id = ANY (${ids}::uuid[]) AND output IS NOT NULL`;
}

/**
 * Whether the row's job has any. A copy that is under way has bytes in the store too. With no store in sight,
 * only those once kept are counted.
 */
export const hasBytesToRemove = (row: string) => Prisma.sql`(
  SELECT true FROM files WHERE (source_id, job_id) = (${Prisma.raw(row)}.source_id, ${Prisma.raw(row)}.job_id)
    AND state = 'removed' AND num_nulls(${Prisma.raw(seenStore() ? "due_at" : "kept_at")}) = 0 LIMIT 1) IS TRUE`;

/** Spares an erasure the wait for a worker, which still does whatever fails here. */
export async function removeBytesNow(jobs: JobKey[]): Promise<void> {
  const store = seenStore();
  if (!store) return;
  const files = await db().$queryRaw<{ id: string; key: string }[]>`
    SELECT id, key FROM ${keyRows(jobs)} AS wanted, LATERAL (
      SELECT id, key, state, due_at FROM files WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) OFFSET 0
    ) AS file WHERE state = 'removed' AND due_at = ${AT_ONCE}`;
  const removed: string[] = [];
  let hasFailed = false;
  await pLimit(REMOVALS_AT_ONCE).map(files, async ({ id, key }) => {
    if (hasFailed) return;
    try {
      await removeFromStore(store, key);
      removed.push(id);
    } catch {
      // The erasure shows as waiting meanwhile.
      hasFailed = true;
    }
  });
  if (removed.length > 0) await recordRemovals(db(), removed);
}
