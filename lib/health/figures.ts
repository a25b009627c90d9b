import { ERROR_CATEGORIES, type ErrorCategory } from "@/lib/common/words";
import type { Counts } from "./outage";
import type { Figures } from "./schemas";

/** Jobs of one model that failed with one category, or that completed within one step of duration. */
export interface EndingGroup {
  errorCategory: string;
  /** 0 for jobs without a duration. */
  upToSeconds: number;
  completed: number;
  failed: number;
  /** The sum of their durations. */
  seconds: number;
}

const sum = (groups: EndingGroup[], field: "completed" | "failed") =>
  groups.reduce((total, group) => total + group[field], 0);

export function countsOf(groups: EndingGroup[]): Counts {
  const failed = sum(groups, "failed");
  return { jobs: sum(groups, "completed") + failed, failed };
}

const slowerThan = (groups: EndingGroup[], seconds: number) =>
  groups.filter(({ upToSeconds, completed }) => upToSeconds > seconds && completed > 0);

export const countSlowerThan = (groups: EndingGroup[], seconds: number) =>
  sum(slowerThan(groups, seconds), "completed");

export const countTimed = (groups: EndingGroup[]) => countSlowerThan(groups, 0);

/** The mean of the step that holds the percentile's job, so within 9% of that job's own duration. */
export function percentile(groups: EndingGroup[], percent: number) {
  let left = Math.ceil((countTimed(groups) * percent) / 100);
  const steps = slowerThan(groups, 0).sort((a, b) => a.upToSeconds - b.upToSeconds);
  for (const { upToSeconds, completed, seconds } of steps) {
    left -= completed;
    if (left <= 0) return { upToSeconds, seconds: Math.round((seconds / completed) * 1000) / 1000 };
  }
  return null;
}

export function commonestError(groups: EndingGroup[]): ErrorCategory | null {
  const [commonest] = groups
    .filter(({ failed }) => failed > 0)
    .sort((a, b) => b.failed - a.failed || a.errorCategory.localeCompare(b.errorCategory));
  return commonest
    ? (ERROR_CATEGORIES.find((known) => known === commonest.errorCategory) ?? "unknown")
    : null;
}

export function figuresOf(groups: EndingGroup[]): Figures {
  const { jobs, failed } = countsOf(groups);
  return {
    jobs,
    failed,
    failureRate: jobs > 0 ? failed / jobs : null,
    commonestError: commonestError(groups),
    timed: countTimed(groups),
    p50Seconds: percentile(groups, 50)?.seconds ?? null,
    p95Seconds: percentile(groups, 95)?.seconds ?? null,
  };
}
