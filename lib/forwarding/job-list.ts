import { Prisma } from "@/lib/db/client";
import { FORWARD_STATES, type ForwardState } from "./words";

const STATES = `ARRAY['${FORWARD_STATES.join("', '")}']`;

/**
 * An expression for the `jobForwardingSchema` of the row of `jobs` named `alias`: the worst state and the
 * most attempts among its forwards, or NULL if it has none.
 */
export function jobForwarding(alias: string): Prisma.Sql {
  return Prisma.raw(`(
    SELECT json_build_object(
      'state', (${STATES})[min(array_position(${STATES}, forward.state))], 'attempts', max(forward.attempts))
    FROM forwards AS forward
    WHERE (forward.source_id, forward.job_id) = (${alias}.source_id, ${alias}.job_id)
    HAVING count(*) > 0)`);
}

export interface ForwardingFilter {
  forwarding?: ForwardState;
  minAttempts?: number;
}

/**
 * A subquery of `(created_at, seq, source_id, job_id)` for the jobs that have a matching forward, or null
 * with no filter. Join `jobs` to it by id, and order and page by its own `created_at` and `seq`: its
 * indexes then lead the scan, which is as quick for a rare state as for a common one.
 */
export function forwardedJobs({ forwarding, minAttempts }: ForwardingFilter): Prisma.Sql | null {
  if (!forwarding && !minAttempts) return null;
  return Prisma.sql`(
    SELECT DISTINCT ON (job_created_at, job_seq) job_created_at AS created_at, job_seq AS seq, source_id, job_id
    FROM forwards
    WHERE ${forwarding ? Prisma.sql`state = ${forwarding}` : Prisma.sql`true`}
      AND ${minAttempts ? Prisma.sql`attempts > 1 AND attempts >= ${minAttempts}` : Prisma.sql`true`}
    ORDER BY job_created_at DESC, job_seq DESC)`;
}
