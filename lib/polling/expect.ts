import { AppError } from "@/lib/common/errors";
import { stringifyKeepingIntegers } from "@/lib/common/long-integers";
import { db, type Queryable } from "@/lib/db/client";
import { foldRetryClaims } from "@/lib/ingest/retry-claims";
import { isTestJobId } from "@/lib/ingest/test-events";
import { shownMetadata } from "@/lib/jobs/metadata";
import { requireSource } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import type { ExpectedJob } from "./schemas";

export interface Expectation {
  source: Source;
  jobId: string;
  kind?: string | null;
  model?: string | null;
  metadata?: Record<string, unknown> | null;
  /** It is known to be late already, so it is overdue at once. */
  pollNow?: boolean;
}

const INPUT = `json_to_recordset($1::json) AS input (source_id int, job_id text COLLATE "C", kind text,
  model text, metadata jsonb, delay int)`;

/** Until a job has an event, what the app says of it can be corrected; after that it only fills gaps. */
const stated = (column: string) => `CASE WHEN job.event_key IS NULL
  THEN coalesce(EXCLUDED.${column}, job.${column}) ELSE coalesce(job.${column}, EXCLUDED.${column}) END`;

/** In key order, as ingest writes them. Rows that need no change are locked all the same. */
const UPSERT_JOBS = `
  INSERT INTO jobs AS job (source_id, job_id, created_at, updated_at, kind, model, metadata)
  SELECT source_id, job_id, $2::timestamptz, $2::timestamptz, kind, model, metadata
  FROM ${INPUT} ORDER BY source_id, job_id
  ON CONFLICT (source_id, job_id) DO UPDATE
  SET kind = ${stated("kind")}, model = ${stated("model")}, metadata = coalesce(EXCLUDED.metadata, job.metadata)
  WHERE (job.kind, job.model, job.metadata)
    IS DISTINCT FROM (${stated("kind")}, ${stated("model")}, coalesce(EXCLUDED.metadata, job.metadata))`;

/** Saying it again keeps a job's deadline; one that was given up starts over. */
const WATCH_PENDING = `
  INSERT INTO polls AS poll (source_id, job_id, reason, overdue_at, due_at)
  SELECT source_id, job_id, 'expected', now() + delay * interval '1 s', now() + delay * interval '1 s'
  FROM ${INPUT} JOIN jobs USING (source_id, job_id) WHERE jobs.outcome = 'pending'
  ORDER BY source_id, job_id
  ON CONFLICT (source_id, job_id) DO UPDATE SET
    overdue_at = LEAST(poll.overdue_at, now()), due_at = now(), given_up_at = NULL,
    attempts = CASE WHEN poll.given_up_at IS NULL THEN poll.attempts ELSE 0 END
  WHERE poll.given_up_at IS NOT NULL OR EXCLUDED.due_at = now()::timestamptz(3)`;

const READ_BACK = `
  SELECT source_id AS "sourceId", job_id AS "jobId", jobs.kind, jobs.model, jobs.outcome,
    polls.overdue_at AS "overdueAt"
  FROM ${INPUT} JOIN jobs USING (source_id, job_id) LEFT JOIN polls USING (source_id, job_id)`;

type Row = Omit<ExpectedJob, "source" | "overdueAt"> & { sourceId: number; overdueAt: Date | null };

function check({ source, jobId, kind }: Expectation): void {
  const { kinds, label } = source.provider;
  if (kind && !kinds.includes(kind)) {
    throw new AppError("invalid_request", `kind: for ${label}, it must be one of: ${kinds.join(", ")}`);
  }
  if (isTestJobId(jobId)) {
    throw new AppError("conflict", `${jobId} is one of Landfall's test events, which ${label} never had.`);
  }
}

/** As `expectJobs`, within a transaction that then holds the jobs' locks. */
export async function expectJobsIn(client: Queryable, expectations: Expectation[]): Promise<ExpectedJob[]> {
  expectations.forEach(check);
  // One statement cannot write a row twice, so a job named twice is merged first.
  const merged = new Map<string, Record<string, unknown>>();
  for (const { source, jobId, kind, model, metadata, pollNow } of expectations) {
    const key = `${source.id}:${jobId}`;
    const earlier = merged.get(key);
    merged.set(key, {
      source_id: source.id,
      job_id: jobId,
      kind: kind ?? earlier?.kind,
      model: model ?? earlier?.model,
      metadata: metadata ?? earlier?.metadata,
      delay: pollNow ? 0 : source.overdueAfterSeconds,
    });
  }
  const input = stringifyKeepingIntegers([...merged.values()]);

  await client.$executeRawUnsafe(UPSERT_JOBS, input, new Date());
  await client.$executeRawUnsafe(WATCH_PENDING, input);
  await client.$executeRawUnsafe(foldRetryClaims(`SELECT source_id, job_id FROM ${INPUT}`), input);

  const rows = await client.$queryRawUnsafe<Row[]>(READ_BACK, input);
  const byKey = new Map(rows.map((row) => [`${row.sourceId}:${row.jobId}`, row]));
  return expectations.map(({ source, jobId, metadata }) => {
    const { sourceId: _, overdueAt, ...job } = byKey.get(`${source.id}:${jobId}`) as Row;
    return {
      source: source.slug,
      ...job,
      ...(metadata && { metadata: shownMetadata(stringifyKeepingIntegers(metadata)) }),
      overdueAt: overdueAt?.toISOString() ?? null,
    };
  });
}

/** Records that these jobs exist, all or none, and watches those that have not finished. */
export function expectJobs(expectations: Expectation[]): Promise<ExpectedJob[]> {
  return db().$transaction((client) => expectJobsIn(client, expectations));
}

/** As `expectJobs`, for jobs that name their source by its slug. */
export async function expectNamedJobs(jobs: (Omit<Expectation, "source"> & { source: string })[]) {
  const expectations: Expectation[] = [];
  for (const job of jobs) expectations.push({ ...job, source: await requireSource(job.source) });
  return expectJobs(expectations);
}
