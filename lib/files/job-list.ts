import { Prisma } from "@/lib/db/client";

const { sql } = Prisma;

export const FILE_FILTERS = ["lost", "waiting"] as const;

/** Each is spelled as its indexes are. */
const WANTED = {
  lost: sql`state = 'failed' AND position IS NOT NULL`,
  waiting: sql`(state = 'waiting' AND due_at IS NULL OR due_at IS NOT NULL AND state = 'waiting')`,
};

/** Of the row `job`. */
export const hasFile = (wanted: keyof typeof WANTED) => sql`EXISTS (
  SELECT FROM files WHERE (source_id, job_id) = (job.source_id, job.job_id) AND ${WANTED[wanted]})`;

/** Like `forwardedJobs`, for the jobs that have lost a file. */
export const JOBS_WITH_LOST_FILES = sql`(
  SELECT DISTINCT ON (job_created_at, job_seq) job_created_at AS created_at, job_seq AS seq, source_id, job_id
  FROM files WHERE ${WANTED.lost}
  ORDER BY job_created_at DESC, job_seq DESC)`;
