import { db } from "@/lib/db/client";
import type { Work } from "@/lib/work/work";

/** A lookup rather than a join: a plan made while a table was small would go on scanning all of it. */
const rowOf = (table: string, key: string) => `
  SELECT source_id, job_id, ctid AS address FROM ${table}
  WHERE (source_id, job_id) = (${key}.source_id, ${key}.job_id)`;

/**
 * SQL that adds retry claims to their jobs, where the job exists. `candidates` is a query that gives
 * distinct (source_id, job_id) pairs. It waits for no lock, so a flood of rejections can neither block
 * nor deadlock ingest; whatever it skips stays in `retry_claims`, which readers add in.
 */
export function foldRetryClaims(candidates: string): string {
  return `
    WITH foldable AS (
      SELECT claim.* FROM (${candidates}) AS candidate
      CROSS JOIN LATERAL (${rowOf("retry_claims", "candidate")} LIMIT 1) AS claimed
      CROSS JOIN LATERAL (${rowOf("jobs", "claimed")} FOR UPDATE SKIP LOCKED) AS job
      CROSS JOIN LATERAL (${rowOf("retry_claims", "job")} FOR UPDATE SKIP LOCKED) AS claim
    ), folded AS (
      DELETE FROM retry_claims WHERE ctid = ANY (ARRAY(SELECT address FROM foldable))
      RETURNING source_id, job_id, count
    )
    -- Each job exists and is locked, so this only ever updates.
    INSERT INTO jobs (source_id, job_id, created_at, updated_at, retries)
    SELECT source_id, job_id, now(), now(), count FROM folded
    ON CONFLICT (source_id, job_id) DO UPDATE SET retries = jobs.retries + EXCLUDED.retries`;
}

/** Catches claims that raced with their job's arrival; those are always among the newest. */
export const lateRetryClaims: Work = {
  name: "retry claims",
  everyMs: 10_000,
  async run() {
    await db().$executeRawUnsafe(
      foldRetryClaims("SELECT source_id, job_id FROM retry_claims ORDER BY seq DESC LIMIT 2000"),
    );
  },
};
