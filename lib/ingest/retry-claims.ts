import { db } from "@/lib/db/client";
import type { Work } from "@/lib/work/work";

/** Catches claims that raced with their job's arrival; those are always among the newest. */
export const lateRetryClaims: Work = {
  name: "retry claims",
  everyMs: 10_000,
  async run() {
    await db().$executeRaw`
      SELECT fold_retry_claims(array_agg(source_id), array_agg(job_id))
      FROM (SELECT source_id, job_id FROM retry_claims ORDER BY seq DESC LIMIT 2000) AS newest`;
  },
};
