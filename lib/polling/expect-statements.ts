/**
 * Each statement takes the same JSON list of jobs. Stored rows are looked up one by one and never joined:
 * a planner that believes few jobs to be pending would compare each of them with the whole list.
 */
import { Prisma, type Queryable } from "@/lib/db/client";
import { URL_MODEL_RANK } from "@/lib/ingest/model-rank";
import type { ExpectedJob } from "./schemas";

const { sql } = Prisma;

/** Until a job has an event, what the app says of it can be corrected; after that it only fills gaps. */
const KIND = sql`coalesce(CASE WHEN job.event_key IS NOT NULL THEN job.kind END, EXCLUDED.kind, job.kind)`;
const TAKES_MODEL = sql`EXCLUDED.model IS NOT NULL
  AND (job.model IS NULL OR job.event_key IS NULL OR job.model_rank = ${URL_MODEL_RANK}::int)`;
const METADATA = sql`coalesce(
  CASE WHEN job.erased_at IS NULL THEN coalesce(job.url_metadata, '{}') || EXCLUDED.metadata END, job.metadata)`;
/** Only the first call counts. A stored job with no event has had that call, or was known to be late. */
const EXPECTED_AT = sql`coalesce(job.expected_at,
  CASE WHEN job.outcome = 'pending' AND job.event_key IS NOT NULL THEN EXCLUDED.expected_at END)`;
const NEW_VALUES = sql`${KIND}, CASE WHEN ${TAKES_MODEL} THEN EXCLUDED.model ELSE job.model END,
  CASE WHEN ${TAKES_MODEL} THEN -1 ELSE job.model_rank END, ${METADATA},
  coalesce(EXCLUDED.estimated_usd, job.estimated_usd), ${EXPECTED_AT}`;

/** In key order, as ingest writes them. Rows that need no change are locked all the same. */
export function upsertJobs(client: Queryable, jobs: string) {
  const now = new Date();
  return client.$queryRaw<{ isCreated: boolean }[]>`
    INSERT INTO jobs AS job (source_id, job_id, created_at, updated_at, kind, model, metadata, estimated_usd, expected_at)
    SELECT source_id, job_id, ${now}::timestamptz, ${now}::timestamptz, kind, model, metadata, estimated_usd,
      CASE WHEN is_fresh THEN ${now}::timestamptz END
    FROM json_to_recordset(${jobs}::json) AS expected (source_id int, job_id text COLLATE "C", kind text, model text,
      metadata jsonb, estimated_usd numeric, is_fresh boolean)
    ORDER BY source_id, job_id
    ON CONFLICT (source_id, job_id) DO UPDATE
    SET (kind, model, model_rank, metadata, estimated_usd, expected_at) = (${NEW_VALUES})
    WHERE (job.kind, job.model, job.model_rank, job.metadata, job.estimated_usd, job.expected_at)
      IS DISTINCT FROM (${NEW_VALUES})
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
      overdue_at = least(poll.overdue_at, now()), due_at = now(), stalled_since = NULL, given_up_at = NULL,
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
