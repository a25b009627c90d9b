import { Prisma } from "./client";

export interface JobKey {
  sourceId: number;
  jobId: string;
}

/** A subquery with the columns `source_id` and `job_id`, and a row for each of these jobs. */
export const keyRows = (jobs: JobKey[]) => Prisma.sql`(
  SELECT source_id, job_id COLLATE "C" AS job_id
  FROM unnest(${jobs.map((job) => job.sourceId)}::int[], ${jobs.map((job) => job.jobId)}::text[])
    AS key (source_id, job_id))`;
