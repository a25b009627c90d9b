import { addSeconds } from "date-fns/addSeconds";
import { max } from "date-fns/max";
import type { ApiBudget } from "@/lib/db/generated/client";
import type { ProviderApiError } from "@/lib/providers/api-error";
import { backoffSeconds } from "@/lib/work/backoff";

const AFTER_REFUSED_KEY = { firstSeconds: 5, longestSeconds: 300 };
const AFTER_FAILURES = { firstSeconds: 1, longestSeconds: 60 };
const DEFAULT_RETRY_AFTER_SECONDS = 15;
/** Up to this many failures in a row may be the jobs' own; more are the source's. */
const TOLERATED_FAILURES = 4;

export type Trouble = Pick<ApiBudget, "problem" | "problemAt" | "failuresInARow" | "pausedUntil">;

/** The provider understood, and said no to this one request. */
export function isRequestsOwn({ failure, status }: ProviderApiError): boolean {
  return failure === "not_found" || (failure === "refused" && (status ?? 400) >= 400);
}

function pauseSeconds({ failure, retryAfterSeconds }: ProviderApiError, failures: number, random?: number) {
  if (failure === "rate_limited") return Math.max(1, retryAfterSeconds ?? DEFAULT_RETRY_AFTER_SECONDS);
  if (failure === "unauthorized") return backoffSeconds(AFTER_REFUSED_KEY, failures, null, random);
  if (failures <= TOLERATED_FAILURES) return retryAfterSeconds;
  return backoffSeconds(AFTER_FAILURES, failures - TOLERATED_FAILURES, retryAfterSeconds, random);
}

/** A source's trouble after a failed call, or null if it stays as it is. `before` is null for a new key. */
export function troubleAfter(
  before: Trouble | null,
  error: ProviderApiError,
  { startedAt, now }: { startedAt: Date; now: Date },
  random?: number,
): Trouble | null {
  const { problem, problemAt, failuresInARow = 0, pausedUntil } = before ?? {};
  const pauses = pausedUntil && pausedUntil > now ? [pausedUntil] : [];
  // A person may call during any other pause, so this one must keep its name.
  if (pauses.length > 0 && problem === "rate_limited" && error.failure !== "rate_limited") return null;

  // Calls that were under way together count as one failure.
  const isSameBurst = failuresInARow > 0 && problemAt && startedAt < problemAt;
  const failures = isSameBurst ? failuresInARow : failuresInARow + 1;
  const seconds = pauseSeconds(error, failures, random);
  if (seconds) pauses.push(addSeconds(now, seconds));
  return {
    problem: error.failure,
    problemAt: isSameBurst ? problemAt : now,
    failuresInARow: failures,
    pausedUntil: pauses.length > 0 ? max(pauses) : null,
  };
}
