/**
 * Each statement takes the same JSON list of jobs. Stored rows are looked up one by one and never joined:
 * a planner that believes few jobs to be pending would compare each of them with the whole list.
 */
import type { Queryable } from "@/lib/db/client";
import type { ExpectedJob } from "./schemas";

/**
 * Until a job has an event, what the app says of it can be corrected; after that it only fills gaps.
 * In key order, as ingest writes them. Rows that need no change are locked all the same.
 */
export function upsertJobs(client: Queryable, jobs: string) {
  const now = new Date();
  return client.$queryRaw<{ isCreated: boolean }[]>`
    INSERT INTO jobs AS job (source_id, job_id, created_at, updated_at, kind, model, metadata)
    SELECT source_id, job_id, ${now}::timestamptz, ${now}::timestamptz, kind, model, metadata
    FROM json_to_recordset(${jobs}::json)
      AS expected (source_id int, job_id text COLLATE "C", kind text, model text, metadata jsonb)
    ORDER BY source_id, job_id
    ON CONFLICT (source_id, job_id) DO UPDATE SET
      kind = coalesce(CASE WHEN job.event_key IS NOT NULL THEN job.kind END, EXCLUDED.kind, job.kind),
      model = coalesce(CASE WHEN job.event_key IS NOT NULL THEN job.model END, EXCLUDED.model, job.model),
      metadata = coalesce(CASE WHEN job.erased_at IS NULL THEN EXCLUDED.metadata END, job.metadata)
    WHERE (job.kind IS NULL AND EXCLUDED.kind IS NOT NULL) OR (job.event_key IS NULL AND job.kind <> EXCLUDED.kind)
      OR (job.model IS NULL AND EXCLUDED.model IS NOT NULL) OR (job.event_key IS NULL AND job.model <> EXCLUDED.model)
      OR (job.erased_at IS NULL AND coalesce(EXCLUDED.metadata, job.metadata) IS DISTINCT FROM job.metadata)
    RETURNING xmax = 0 AS "isCreated"`;
}

/** The user's kind stands also when the webhook came first, and was taken for the provider's assumed kind. */
export function correctKinds(client: Queryable, jobs: string) {
  return client.$executeRaw`
    WITH mistaken AS (
      SELECT job.address, expected.kind
      FROM json_to_recordset(${jobs}::json)
        AS expected (source_id int, job_id text COLLATE "C", kind text, overruled_kind text),
      LATERAL (
        SELECT ctid AS address, kind FROM jobs
        WHERE (source_id, job_id) = (expected.source_id, expected.job_id) LIMIT 1
      ) AS job
      WHERE job.kind = overruled_kind
    )
    UPDATE jobs SET kind = (SELECT kind FROM mistaken WHERE address = jobs.ctid), outputs = outputs_without_expiry(outputs)
    WHERE ctid = ANY (ARRAY(SELECT address FROM mistaken))`;
}

/** Saying it again keeps a job's deadline. One that was given up starts over, and one known to be late is due now. */
export function watchPending(client: Queryable, jobs: string) {
  return client.$executeRaw`
    INSERT INTO polls AS poll (source_id, job_id, reason, overdue_at, due_at)
    SELECT source_id, job_id, 'expected', now() + overdue_after * interval '1 s', now() + poll_after * interval '1 s'
    FROM json_to_recordset(${jobs}::json)
      AS expected (source_id int, job_id text COLLATE "C", overdue_after int, poll_after int),
    LATERAL (
      SELECT outcome FROM jobs WHERE (source_id, job_id) = (expected.source_id, expected.job_id) LIMIT 1
    ) AS job
    WHERE job.outcome = 'pending'
    ORDER BY source_id, job_id
    ON CONFLICT (source_id, job_id) DO UPDATE SET
      overdue_at = least(poll.overdue_at, now()), due_at = now(), given_up_at = NULL,
      attempts = CASE WHEN poll.given_up_at IS NULL THEN poll.attempts ELSE 0 END
    WHERE poll.given_up_at IS NOT NULL OR EXCLUDED.overdue_at = now()::timestamptz(3)`;
}

export type StoredJob = Omit<ExpectedJob, "source" | "overdueAt"> & {
  sourceId: number;
  isErased: boolean;
  overdueAt: Date | null;
};

export function readStored(client: Queryable, jobs: string) {
  return client.$queryRaw<StoredJob[]>`
    SELECT source_id AS "sourceId", job_id AS "jobId", job.*,
      (SELECT overdue_at FROM polls WHERE (source_id, job_id) = (expected.source_id, expected.job_id)) AS "overdueAt"
    FROM json_to_recordset(${jobs}::json) AS expected (source_id int, job_id text COLLATE "C"),
    LATERAL (
      SELECT kind, model, outcome, erased_at IS NOT NULL AS "isErased" FROM jobs
      WHERE (source_id, job_id) = (expected.source_id, expected.job_id) LIMIT 1
    ) AS job`;
}
