import { Prisma } from "@/lib/db/client";

const { sql } = Prisma;

/** When the row `poll` is in each state. */
const STATES = {
  overdue: sql`poll.overdue_at <= now() AND poll.given_up_at IS NULL`,
  given_up: sql`poll.given_up_at IS NOT NULL`,
};

/** The state of the row `job`, or NULL if it is not late. */
export const WATCH_STATE = sql`(
  SELECT CASE WHEN ${STATES.given_up} THEN 'given_up' WHEN ${STATES.overdue} THEN 'overdue' END
  FROM polls AS poll WHERE (poll.source_id, poll.job_id) = (job.source_id, job.job_id))`;

export const hasWatchState = (state: keyof typeof STATES) => sql`EXISTS (
  SELECT FROM polls AS poll WHERE (poll.source_id, poll.job_id) = (job.source_id, job.job_id) AND ${STATES[state]})`;
