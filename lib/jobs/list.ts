import type { Page } from "@/lib/common/schemas";
import { db } from "@/lib/db/client";
import { isoText } from "@/lib/db/iso-text";
import { jobForwarding } from "@/lib/forwarding/job-list";
import { WATCH_STATE } from "./conditions";
import type { JobFilter } from "./filter-schema";
import { matchingJobKeys } from "./matching";
import { shownMetadata } from "./metadata";
import type { Job } from "./schemas";

/** The jobs with these keys, in the same order. */
export async function readJobs(keys: { sourceId: number; jobId: string }[]): Promise<Job[]> {
  if (keys.length === 0) return [];
  const rows = await db().$queryRaw<(Omit<Job, "metadata"> & { metadata: string | null })[]>`
    SELECT source.slug AS source, source.provider, job.job_id AS "jobId", job.kind, job.outcome,
      job.raw_event AS "rawEvent", job.via, job.degraded, job.overflow, job.conflicting, job.test, job.model,
      coalesce(job.outputs, '[]') AS outputs, job.error, job.cost_usd::float8 AS "costUsd",
      job.metadata::text, job.duplicates,
      job.retries + coalesce((
        SELECT count FROM retry_claims WHERE (source_id, job_id) = (job.source_id, job.job_id)), 0) AS retries,
      CASE WHEN job.outcome = 'pending' THEN ${WATCH_STATE} END AS watch, ${jobForwarding("job")} AS forwarding,
      ${isoText("job.created_at")} AS "createdAt", ${isoText("job.updated_at")} AS "updatedAt",
      ${isoText("job.occurred_at")} AS "occurredAt", ${isoText("job.erased_at")} AS "erasedAt"
    FROM unnest(${keys.map((key) => key.sourceId)}::int[], ${keys.map((key) => key.jobId)}::text[])
      WITH ORDINALITY AS wanted (source_id, job_id, position)
    CROSS JOIN LATERAL (
      SELECT * FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) LIMIT 1) AS job
    JOIN sources AS source ON source.id = job.source_id
    ORDER BY wanted.position`;
  return rows.map((row) => ({
    ...row,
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
