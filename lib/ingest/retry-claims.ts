import type { Sweep } from "@/lib/background/work";
import { db } from "@/lib/db/client";

/**
 * SQL that adds retry claims to their jobs, where the job exists. `candidates` is a query that gives
 * distinct (source_id, job_id) pairs. It waits for no lock, so a flood of rejections can neither block
 * nor deadlock ingest; whatever it skips stays in `retry_claims`, which readers add in.
 */
export function foldRetryClaims(candidates: string): string {
  return `
    WITH foldable AS (
      SELECT source_id, job_id
      FROM (${candidates}) AS candidate
      JOIN retry_claims USING (source_id, job_id)
      JOIN jobs USING (source_id, job_id)
      FOR UPDATE OF retry_claims, jobs SKIP LOCKED
    ), folded AS (
      DELETE FROM retry_claims AS claim USING foldable
      WHERE (claim.source_id, claim.job_id) = (foldable.source_id, foldable.job_id)
      RETURNING claim.source_id, claim.job_id, claim.count
    )
    UPDATE jobs SET retries = jobs.retries + folded.count FROM folded
    WHERE (jobs.source_id, jobs.job_id) = (folded.source_id, folded.job_id)`;
}

/** Catches claims that raced with their job's arrival; those are always among the newest. */
export const retryClaimSweep: Sweep = {
  name: "retry-claims",
  everyMs: 10_000,
  async run() {
    await db().$executeRawUnsafe(
      foldRetryClaims("SELECT source_id, job_id FROM retry_claims ORDER BY seq DESC LIMIT 2000"),
    );
  },
};
