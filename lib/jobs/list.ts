import type { Page } from "@/lib/common/schemas";
import { shownError } from "@/lib/common/shown-error";
import { db, Prisma } from "@/lib/db/client";
import { shownOutputs } from "@/lib/files/shown-outputs";
import { JOB_FIELDS } from "./fields";
import type { JobFilter } from "./filter-schema";
import { matchingJobKeys } from "./matching";
import { shownMetadata } from "./metadata";
import type { Job } from "./schemas";

const FIELDS = Prisma.join(
  Object.entries(JOB_FIELDS).map(([name, { sql }]) => Prisma.sql`${sql} AS "${Prisma.raw(name)}"`),
);

type StoredJob = Omit<Job, "metadata" | "outputs"> & {
  metadata: string | null;
  outputs: Parameters<typeof shownOutputs>;
};

/** The jobs with these keys, in the same order. */
export async function readJobs(keys: { sourceId: number; jobId: string }[]): Promise<Job[]> {
  if (keys.length === 0) return [];
  const rows = await db().$queryRaw<StoredJob[]>`
    SELECT ${FIELDS}
    FROM unnest(${keys.map((key) => key.sourceId)}::int[], ${keys.map((key) => key.jobId)}::text[])
      WITH ORDINALITY AS wanted (source_id, job_id, position)
    CROSS JOIN LATERAL (
      SELECT * FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) LIMIT 1) AS job
    JOIN sources AS source ON source.id = job.source_id
    ORDER BY wanted.position`;
  return rows.map((row) => ({
    ...row,
    error: shownError(row.error),
    outputs: shownOutputs(...row.outputs),
    metadata: row.metadata === null ? null : shownMetadata(row.metadata),
  }));
}

export async function listJobs(
  filter: JobFilter,
  page: Parameters<typeof matchingJobKeys>[1],
): Promise<Page<Job>> {
  const { data, nextCursor } = await matchingJobKeys(filter, page);
  return { data: await readJobs(data), nextCursor };
}
