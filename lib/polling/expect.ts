import { noteChange, noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { stringifyKeepingIntegers } from "@/lib/common/long-integers";
import { db, type Queryable } from "@/lib/db/client";
import { keyOf } from "@/lib/db/job-keys";
import { isTestJobId } from "@/lib/ingest/test-events";
import { shownMetadata } from "@/lib/jobs/metadata";
import { requireSource } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import { correctKinds, readStored, type StoredJob, upsertJobs, watchPending } from "./expect-statements";
import type { ExpectedJob } from "./schemas";

export interface Expectation {
  source: Source;
  jobId: string;
  kind?: string | null;
  model?: string | null;
  metadata?: Record<string, unknown> | null;
  /** A decimal's digits. */
  estimatedUsd?: string | null;
  /** The app has only now submitted it, so its duration may count from here. */
  isFresh?: boolean;
  /** It is known to be late already, so it is overdue at once. */
  pollNow?: boolean;
}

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
  for (const { source, jobId, kind, model, metadata, estimatedUsd, isFresh, pollNow } of expectations) {
    const key = keyOf({ sourceId: source.id, jobId });
    const earlier = merged.get(key);
    const { assumedKind, api } = source.provider;
    const overdueAfter = pollNow ? 0 : source.overdueAfterSeconds;
    merged.set(key, {
      source_id: source.id,
      job_id: jobId,
      kind: kind ?? earlier?.kind,
      overruled_kind: kind ? (kind === assumedKind ? undefined : assumedKind) : earlier?.overruled_kind,
      model: model ?? earlier?.model,
      metadata: metadata ?? earlier?.metadata,
      estimated_usd: estimatedUsd ?? earlier?.estimated_usd,
      is_fresh: earlier ? earlier.is_fresh : isFresh,
      overdue_after: overdueAfter,
      poll_after: Math.min(overdueAfter, api?.maxPollGapSeconds ?? overdueAfter),
    });
  }
  const jobs = [...merged.values()];
  const input = stringifyKeepingIntegers(jobs);

  const written = await upsertJobs(client, input);
  const corrected = jobs.some((job) => job.overruled_kind) ? await correctKinds(client, input) : 0;
  const watched = await watchPending(client, input);
  await client.$executeRaw`
    SELECT fold_retry_claims(${jobs.map((job) => job.source_id)}::int[], ${jobs.map((job) => job.job_id)}::text[])`;

  const rows = await readStored(client, input);
  if (written.some(({ isCreated }) => isCreated)) noteChange("Created an expected job");
  else if (written.length + corrected + watched > 0) noteChange("Updated an expected job");

  const byKey = new Map(rows.map((row) => [keyOf(row), row]));
  return expectations.map(({ source, jobId, metadata, estimatedUsd }) => {
    const {
      sourceId: _,
      isErased,
      overdueAt,
      ...job
    } = byKey.get(keyOf({ sourceId: source.id, jobId })) as StoredJob;
    return {
      source: source.slug,
      ...job,
      ...(metadata && !isErased && { metadata: shownMetadata(stringifyKeepingIntegers(metadata)) }),
      ...(estimatedUsd && { estimatedUsd: Number(estimatedUsd) }),
      overdueAt: overdueAt?.toISOString() ?? null,
    };
  });
}

/** Records that these jobs exist, all or none, and watches those that have not finished. */
export function expectJobs(expectations: Expectation[]): Promise<ExpectedJob[]> {
  return db().$transaction((client) => expectJobsIn(client, expectations));
}

type NamedJob = Omit<Expectation, "source" | "isFresh"> & { source: string; late?: boolean | null };

/** As `expectJobs`, for jobs that an app names, each with its source's slug. */
export async function expectNamedJobs(jobs: NamedJob[]) {
  const expectations: Expectation[] = [];
  for (const { source, late, ...job } of jobs)
    expectations.push({ ...job, source: await requireSource(source), isFresh: !late });
  // Any note of a change overrules this one.
  noteNoChange();
  return expectJobs(expectations);
}
