import { Prisma, type Queryable } from "./client";

export interface JobKey {
  sourceId: number;
  jobId: string;
}

/** A subquery with the columns `source_id` and `job_id`, and a row for each of these jobs. */
export const keyRows = (jobs: JobKey[]) => Prisma.sql`(
  SELECT source_id, job_id COLLATE "C" AS job_id
  FROM unnest(${jobs.map((job) => job.sourceId)}::int[], ${jobs.map((job) => job.jobId)}::text[])
    AS key (source_id, job_id))`;

/** For a `Map` or `Set` of jobs. */
export const keyOf = ({ sourceId, jobId }: JobKey) => `${sourceId}/${jobId}`;

/** In key order, as ingest takes them, or the two would deadlock. */
export async function lockJobs(client: Queryable, jobs: JobKey[]): Promise<void> {
  await client.$executeRaw`
    SELECT FROM (SELECT * FROM ${keyRows(jobs)} AS wanted ORDER BY source_id, job_id) AS wanted, LATERAL (
      SELECT FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) FOR UPDATE) AS locked`;
}
