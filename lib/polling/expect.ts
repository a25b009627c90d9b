import { noteChange, noteNoChange } from "@/lib/auth/audit-notes";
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
  model text, metadata jsonb, delay int, overruled_kind text)`;

/** Until a job has an event, what the app says of it can be corrected; after that it only fills gaps. */
const stated = (column: string) => `CASE WHEN job.event_key IS NULL
  THEN coalesce(EXCLUDED.${column}, job.${column}) ELSE coalesce(job.${column}, EXCLUDED.${column}) END`;

const METADATA =
  "CASE WHEN job.erased_at IS NULL THEN coalesce(EXCLUDED.metadata, job.metadata) ELSE job.metadata END";

/** In key order, as ingest writes them. Rows that need no change are locked all the same. */
const UPSERT_JOBS = `
  INSERT INTO jobs AS job (source_id, job_id, created_at, updated_at, kind, model, metadata)
  SELECT source_id, job_id, $2::timestamptz, $2::timestamptz, kind, model, metadata
  FROM ${INPUT} ORDER BY source_id, job_id
  ON CONFLICT (source_id, job_id) DO UPDATE
  SET kind = ${stated("kind")}, model = ${stated("model")}, metadata = ${METADATA}
  WHERE (job.kind, job.model, job.metadata)
    IS DISTINCT FROM (${stated("kind")}, ${stated("model")}, ${METADATA})
  RETURNING xmax = 0 AS "isCreated"`;

/** The user's kind stands also when the webhook came first, and was taken for the provider's assumed kind. */
const CORRECT_KINDS = `
  UPDATE jobs SET kind = input.kind, outputs = outputs_without_expiry(outputs) FROM ${INPUT}
  WHERE (jobs.source_id, jobs.job_id) = (input.source_id, input.job_id) AND jobs.kind = overruled_kind`;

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
    jobs.erased_at IS NOT NULL AS "isErased", polls.overdue_at AS "overdueAt"
  FROM ${INPUT} JOIN jobs USING (source_id, job_id) LEFT JOIN polls USING (source_id, job_id)`;

type Row = Omit<ExpectedJob, "source" | "overdueAt"> & {
  sourceId: number;
  isErased: boolean;
  overdueAt: Date | null;
};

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
    const { assumedKind } = source.provider;
    merged.set(key, {
      source_id: source.id,
      job_id: jobId,
      kind: kind ?? earlier?.kind,
      overruled_kind: kind ? (kind === assumedKind ? undefined : assumedKind) : earlier?.overruled_kind,
      model: model ?? earlier?.model,
      metadata: metadata ?? earlier?.metadata,
      delay: pollNow ? 0 : source.overdueAfterSeconds,
    });
  }
  const input = stringifyKeepingIntegers([...merged.values()]);

  const written = await client.$queryRawUnsafe<{ isCreated: boolean }[]>(UPSERT_JOBS, input, new Date());
  const overrulesKind = [...merged.values()].some((job) => job.overruled_kind);
  const corrected = overrulesKind ? await client.$executeRawUnsafe(CORRECT_KINDS, input) : 0;
  const watched = await client.$executeRawUnsafe(WATCH_PENDING, input);
  await client.$executeRawUnsafe(foldRetryClaims(`SELECT source_id, job_id FROM ${INPUT}`), input);

  const rows = await client.$queryRawUnsafe<Row[]>(READ_BACK, input);
  if (written.some(({ isCreated }) => isCreated)) noteChange("Created an expected job");
  else if (written.length + corrected + watched > 0) noteChange("Updated an expected job");

  const byKey = new Map(rows.map((row) => [`${row.sourceId}:${row.jobId}`, row]));
  return expectations.map(({ source, jobId, metadata }) => {
    const { sourceId: _, isErased, overdueAt, ...job } = byKey.get(`${source.id}:${jobId}`) as Row;
    return {
      source: source.slug,
      ...job,
      ...(metadata && !isErased && { metadata: shownMetadata(stringifyKeepingIntegers(metadata)) }),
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
  // Any note of a change overrules this one.
  noteNoChange();
  return expectJobs(expectations);
}
