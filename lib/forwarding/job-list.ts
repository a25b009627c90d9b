import { Prisma } from "@/lib/db/client";
import { FORWARD_STATES, type ForwardState, UNDELIVERED_STATES } from "./words";

const STATES = Prisma.sql`${FORWARD_STATES}::text[]`;

/** Of the rows `job` and `forward`. An app that heard only that a job was given up has not heard how it ended. */
const STILL_COUNTS = Prisma.sql`(forward.notice IS DISTINCT FROM 'job.given_up' OR forward.state <> 'delivered'
  OR job.outcome = 'pending')`;

/** Of the row `job`: the worst state and the most attempts among its forwards, or NULL if it has none. */
export const JOB_FORWARDING = Prisma.sql`(
  SELECT json_build_object(
    'state', (${STATES})[min(array_position(${STATES}, forward.state))], 'attempts', max(forward.attempts))
  FROM forwards AS forward
  WHERE (forward.source_id, forward.job_id) = (job.source_id, job.job_id) AND ${STILL_COUNTS}
  HAVING count(*) > 0)`;

interface ForwardingFilter {
  forwarding?: ForwardState | "none";
  minAttempts?: number;
  from?: Date;
  to?: Date;
}

/** What a filter asks of the row `forward`, or null if it asks for no forward. */
function wantedForward({ forwarding, minAttempts }: ForwardingFilter): Prisma.Sql | null {
  const conditions = [];
  if (forwarding && forwarding !== "none") conditions.push(Prisma.sql`forward.state = ${forwarding}`);
  // The first half is how the index on attempts is spelled.
  if (minAttempts) conditions.push(Prisma.sql`forward.attempts > 1 AND forward.attempts >= ${minAttempts}`);
  return conditions.length > 0 ? Prisma.join(conditions, " AND ") : null;
}

/** What a filter asks of the row `job`, or null if it says nothing of forwards. */
export function forwardingCondition(filter: ForwardingFilter): Prisma.Sql | null {
  // Matched by its place in the list and not by its id, a period's jobs need only that period's forwards.
  const hasForward = (isWanted: Prisma.Sql) => Prisma.sql`EXISTS (
    SELECT FROM forwards AS forward WHERE (job_created_at, job_seq) = (job.created_at, job.seq)
      AND job_created_at BETWEEN ${filter.from ?? "-infinity"}::timestamptz AND ${filter.to ?? "infinity"}::timestamptz
      AND ${isWanted} AND ${STILL_COUNTS})`;
  const isWanted = wantedForward(filter);
  if (filter.forwarding !== "none") return isWanted && hasForward(isWanted);
  if (isWanted) return Prisma.sql`false`;
  // Each state is in order in the index, and nearly every job is settled by the first.
  return Prisma.sql`job.outcome <> 'pending' AND NOT job.test
    AND NOT ${hasForward(Prisma.sql`state = 'delivered'`)}
    AND NOT ${hasForward(Prisma.sql`state = ANY (${UNDELIVERED_STATES}::text[])`)}`;
}

/**
 * A subquery of `(created_at, seq, source_id, job_id)` for the jobs that may have a matching forward, or null where
 * that would be most of them. Join `jobs` to it by id, and order and page by its own `created_at` and `seq`: its
 * indexes then lead the scan, which is as quick for a rare state as for a common one.
 */
export function forwardedJobs(filter: ForwardingFilter): Prisma.Sql | null {
  const isWanted = wantedForward(filter);
  if (!isWanted || (filter.forwarding === "delivered" && !filter.minAttempts)) return null;
  return Prisma.sql`(
    SELECT DISTINCT ON (job_created_at, job_seq) job_created_at AS created_at, job_seq AS seq, source_id, job_id
    FROM forwards AS forward WHERE ${isWanted}
    ORDER BY job_created_at DESC, job_seq DESC)`;
}
