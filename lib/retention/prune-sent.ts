import { Prisma } from "@/lib/db/client";
import { BATCH_ROWS, type Step } from "./batch";

/** A statement that removes the bodies that were sent for some jobs. `jobs` is a table of their keys. */
export const removeSentBodies = (jobs: Prisma.Sql) => Prisma.sql`
  UPDATE forward_attempts SET head = NULL, raw_sha256 = NULL FROM ${jobs} AS wanted, LATERAL (
    SELECT destination_id, id FROM forwards WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) OFFSET 0
  ) AS forward
  -- Spelled so as to keep the planner off the index of all heads.
  WHERE (forward_attempts.destination_id, forward_id) = (forward.destination_id, forward.id) AND num_nulls(head) = 0`;

/** No forward needs them to be sent again. Their index holds only those that are still there. */
export function pruneSentBodies(): Step {
  let from = new Date(0);
  return async ({ client, bodiesBefore }) => {
    if (!bodiesBefore) return false;
    const pruned = await client.$queryRaw<{ at: Date }[]>`
      WITH old_attempt AS (
        SELECT destination_id, forward_id, number FROM forward_attempts
        WHERE head IS NOT NULL AND at >= ${from} AND at < ${bodiesBefore}
        ORDER BY at LIMIT ${BATCH_ROWS} FOR NO KEY UPDATE SKIP LOCKED
      ), emptied AS (
        UPDATE forward_attempts AS attempt SET head = NULL, raw_sha256 = NULL FROM old_attempt
        WHERE (attempt.destination_id, attempt.forward_id, attempt.number)
          = (old_attempt.destination_id, old_attempt.forward_id, old_attempt.number)
        RETURNING at
      )
      SELECT at FROM emptied ORDER BY at`;
    from = pruned.at(-1)?.at ?? from;
    return pruned.length === BATCH_ROWS;
  };
}
