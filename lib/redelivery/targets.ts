import type { Page } from "@/lib/common/schemas";
import type { JobKey } from "@/lib/db/job-keys";
import { keyOf } from "@/lib/db/job-keys";
import { countJobs } from "@/lib/jobs/count";
import { type JobFilter, jobFilterSchema } from "@/lib/jobs/filter-schema";
import { matchingJobKeys } from "@/lib/jobs/matching";
import { requireSource } from "@/lib/sources/cache";
import type { BulkTargets } from "./schemas";

export type FilterText = Record<string, string | string[]>;

/** What a bulk action is for, as it is stored. */
export type Targets = { jobs: JobKey[] } | { filter: FilterText };

export async function targetsOf({ jobs, filter = {} }: BulkTargets): Promise<Targets> {
  if (!jobs) return { filter };
  const keys = new Map<string, JobKey>();
  for (const { source, jobId } of jobs) {
    const { id: sourceId } = await requireSource(source);
    keys.set(keyOf({ sourceId, jobId }), { sourceId, jobId });
  }
  return { jobs: [...keys.values()] };
}

export async function countTargets(targets: Targets): Promise<number> {
  return "jobs" in targets ? targets.jobs.length : countJobs(jobFilterSchema.parse(targets.filter));
}

/** Jobs that Landfall first heard of after `asOf` were not counted, and are left out. */
export function filterAsOf(stored: FilterText, asOf: Date): JobFilter & { to: Date } {
  const filter = jobFilterSchema.parse(stored);
  return { ...filter, to: filter.to && filter.to < asOf ? filter.to : asOf };
}

export async function nextTargets(
  targets: Targets,
  { cursor, limit, asOf }: { cursor: string | null; limit: number; asOf: Date },
): Promise<Page<JobKey>> {
  if ("jobs" in targets) {
    const end = Number(cursor) + limit;
    return {
      data: targets.jobs.slice(Number(cursor), end),
      nextCursor: end < targets.jobs.length ? String(end) : null,
    };
  }
  const { data, nextCursor } = await matchingJobKeys(filterAsOf(targets.filter, asOf), {
    cursor,
    limit,
    enough: Math.min(limit, 50),
  });
  return { data: data.map(({ sourceId, jobId }) => ({ sourceId, jobId })), nextCursor };
}
