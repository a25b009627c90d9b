import { db, Prisma } from "@/lib/db/client";
import type { FactBackfill } from "@/lib/db/generated/client";
import { type JobKey, keyRows } from "@/lib/db/job-keys";
import type { JobError } from "@/lib/providers/types";

export const BATCH_JOBS = 250;
/** A batch ends with the job whose bodies reach this, since one body can have ten megabytes. */
const BATCH_BYTES = 4 * 1024 * 1024;
/** A job can have hundreds of progress events and repeats, which add nothing to its outcome's. */
const BODIES_PER_JOB = 3;

export interface KeptBody {
  body: Uint8Array;
  isPolled: boolean;
}

export interface StoredJob extends JobKey {
  createdAt: Date;
  seq: bigint;
  rawEvent: string | null;
  error: JobError | null;
  /** The best informed first. An erased job has none. */
  bodies: KeptBody[];
}

/** A subquery for the authentic bodies of `job`: its outcome's first, and a poll's before a webhook's. */
const BODIES_OF_JOB = Prisma.sql`(
  SELECT body, is_polled, row_number() OVER (ORDER BY is_outcome DESC, is_polled DESC, received_at) AS place FROM (
    SELECT poll_body AS body, true AS is_polled, outcome <> 'pending' AS is_outcome, received_at FROM events
    WHERE (source_id, job_id) = (job.source_id, job.job_id) AND poll_body IS NOT NULL
    UNION ALL
    SELECT body, false, (dedupe_key = job.event_key) IS TRUE, received_at FROM deliveries
    WHERE (source_id, job_id) = (job.source_id, job.job_id) AND body IS NOT NULL
      -- Spelled so as to keep the planner on the index by job.
      AND verdict || '' IN ('accepted', 'duplicate')
  ) AS kept WHERE job.erased_at IS NULL ORDER BY place LIMIT ${BODIES_PER_JOB})`;

/** The jobs that come next in the walk. None once it has reached the oldest. */
export async function nextBatch({ beforeTime, beforeSeq }: FactBackfill): Promise<StoredJob[]> {
  const walked = await db().$queryRaw<(Omit<StoredJob, "bodies"> & { bytes: number })[]>`
    SELECT source_id AS "sourceId", job_id AS "jobId", created_at AS "createdAt", seq, raw_event AS "rawEvent", error,
      (SELECT coalesce(sum(octet_length(body)), 0)::int FROM ${BODIES_OF_JOB} AS kept) AS bytes
    FROM jobs AS job
    WHERE (created_at, seq) < (coalesce(${beforeTime}::timestamptz, 'infinity'), ${beforeSeq ?? 0}::bigint)
    ORDER BY created_at DESC, seq DESC LIMIT ${BATCH_JOBS}`;

  const jobs = new Map<bigint, StoredJob>();
  let batchBytes = 0;
  for (const { bytes, ...job } of walked) {
    jobs.set(job.seq, { ...job, bodies: [] });
    batchBytes += bytes;
    if (batchBytes >= BATCH_BYTES) break;
  }

  const bodies = await db().$queryRaw<(KeptBody & { seq: bigint })[]>`
    SELECT seq, body, is_polled AS "isPolled" FROM ${keyRows([...jobs.values()])} AS wanted, LATERAL (
      SELECT * FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) LIMIT 1
    ) AS job, LATERAL ${BODIES_OF_JOB} AS kept ORDER BY place`;
  for (const { seq, ...body } of bodies) jobs.get(seq)?.bodies.push(body);
  return [...jobs.values()];
}
