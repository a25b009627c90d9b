import type { Verdict } from "@/lib/common/words";
import { db, type Queryable } from "@/lib/db/client";
import { wakeSenders } from "@/lib/forwarding/wake";
import { storeArrivals } from "@/lib/ingest/store";
import type { Replacement } from "./rejudge";

/** A rejection is its job's retry. One sent to the wrong place, or unreadable then, has not been counted yet. */
async function countMissedRetries(replacements: Replacement[], client: Queryable): Promise<void> {
  const claims = replacements.flatMap(({ old, source, delivery, reading }) => {
    const { jobId } = reading.ok ? reading.event : reading;
    const isCounted = old.sourceId === source.id && old.jobId === jobId;
    return jobId && delivery.first?.verdict === "rejected" && !isCounted
      ? [{ source_id: source.id, job_id: jobId }]
      : [];
  });
  if (claims.length === 0) return;
  // Every writer of claims holds this lock, so they cannot deadlock over the order of the rows.
  await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.rejection_budget'))`;
  await client.$executeRaw`
    INSERT INTO retry_claims AS claim (source_id, job_id, count)
    SELECT source_id, job_id, count(*)
    FROM json_to_recordset(${JSON.stringify(claims)}::json) AS (source_id int, job_id text) GROUP BY 1, 2
    ON CONFLICT (source_id, job_id) DO UPDATE SET count = claim.count + EXCLUDED.count, seq = EXCLUDED.seq`;
}

/** Only the transaction that deletes a row stores its arrival, so recoveries that race double nothing. */
async function swap(replacements: Replacement[], client: Queryable): Promise<Verdict[]> {
  const olds = replacements.map(({ old }) => old);
  const deleted = await client.$queryRaw<{ id: string }[]>`
    DELETE FROM deliveries WHERE id = ANY (ARRAY(
      SELECT locked.id
      FROM (SELECT * FROM unnest(${olds.map(({ id }) => id)}::uuid[], ${olds.map(({ verdict }) => verdict)}::text[])
        AS judged (id, verdict) ORDER BY id) AS judged,
      LATERAL (
        SELECT id FROM deliveries WHERE id = judged.id AND verdict = judged.verdict AND body IS NOT NULL FOR UPDATE
      ) AS locked))
    RETURNING id`;
  const ids = new Set(deleted.map(({ id }) => id));
  const won = replacements.filter(({ old }) => ids.has(old.id));
  if (won.length === 0) return [];
  await countMissedRetries(won, client);
  return storeArrivals(won, client);
}

/**
 * Swaps old rows for their arrivals, which must have passed one `batchGate`. `beforeCommit` runs in the
 * same transaction, with the verdicts of those that were stored.
 */
export async function replaceDeliveries(
  replacements: Replacement[],
  beforeCommit?: (verdicts: Verdict[], client: Queryable) => Promise<unknown>,
): Promise<void> {
  await db().$transaction(async (client) => {
    const verdicts = await swap(replacements, client);
    await beforeCommit?.(verdicts, client);
  });
  // The store has woken them already, but before they could see its forwards.
  wakeSenders();
}
