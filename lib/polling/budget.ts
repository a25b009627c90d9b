import { db } from "@/lib/db/client";
import { fingerprint } from "@/lib/db/encryption";
import type { ProviderApiError } from "@/lib/providers/api-error";
import type { ApiAccess } from "./api-access";

export type Budget = "reads" | "writes";

/** The user's own app calls the provider with the same key, so Landfall's steady rate is half the limit. */
const SHARE_OF_LIMIT = 0.5;

/**
 * How many seconds of the steady rate each kind of call may spend in advance. Less urgent calls stop
 * sooner, which leaves the rest to more urgent ones; even all of it stays under a minute's limit.
 */
const SECONDS_AHEAD = { person: 50, overdue: 30, bulk: 20, fill: 10 } as const;
export type Priority = keyof typeof SECONDS_AHEAD;

const DEFAULT_RETRY_AFTER_SECONDS = 15;
/** Up to this many failures in a row may be the jobs' own; more are the source's. */
const TOLERATED_FAILURES = 4;

export function fingerprintOf({ connection }: ApiAccess): string {
  return fingerprint(`${connection.apiUrl} ${connection.apiKey}`);
}

/**
 * Takes room for one poll, page or redelivery from the budget that all instances share. Returns 0, or
 * the milliseconds after which to ask again. A person may try during a pause, unless the provider asked for it.
 */
export async function reserve(access: ApiAccess, budget: Budget, priority: Priority): Promise<number> {
  const { api, source } = access;
  const requests = budget === "reads" ? (api.requestsPerPoll ?? 1) : 1;
  const cost = (requests * 60) / (api.rateLimit[budget] * SHARE_OF_LIMIT);
  const key = fingerprintOf(access);
  const freeAt = `GREATEST(api_budgets.spent_until - $3::float * interval '1 s',
    CASE WHEN api_budgets.fingerprint = $4 AND (NOT $5::boolean OR api_budgets.problem = 'rate_limited')
      THEN api_budgets.paused_until END)`;
  const [row] = await db().$queryRawUnsafe<{ waitMs: number }[]>(
    `WITH taken AS (
      INSERT INTO api_budgets (source_id, budget, spent_until, fingerprint)
      VALUES ($1::int, $2::text, now() + $6::float * interval '1 s', $4::text)
      ON CONFLICT (source_id, budget) DO UPDATE
      SET spent_until = GREATEST(api_budgets.spent_until, now()) + $6::float * interval '1 s'
      WHERE ${freeAt} <= clock_timestamp()
      RETURNING 1
    )
    SELECT CASE WHEN EXISTS (SELECT FROM taken) THEN 0 ELSE GREATEST(20, (
      SELECT ceil(extract(epoch FROM ${freeAt} - now()) * 1000) FROM api_budgets
      WHERE source_id = $1 AND budget = $2)) END::int AS "waitMs"`,
    source.id,
    budget,
    SECONDS_AHEAD[priority],
    key,
    priority === "person",
    cost,
  );
  return row?.waitMs ?? 0;
}

function pauseSeconds({ failure, retryAfterSeconds }: ProviderApiError, failuresInARow: number): number {
  if (failure === "rate_limited") return Math.max(1, retryAfterSeconds ?? DEFAULT_RETRY_AFTER_SECONDS);
  if (failure === "unauthorized") return Math.min(5 * failuresInARow, 300);
  return Math.max(retryAfterSeconds ?? 0, Math.min(failuresInARow - TOLERATED_FAILURES, 60));
}

/** Keeps a failure for the source's page, and pauses background calls if it is not just one job's. */
export async function noteFailure(access: ApiAccess, budget: Budget, error: ProviderApiError): Promise<void> {
  // The provider understood, and said no to this one request.
  if (error.failure === "not_found" || (error.failure === "refused" && (error.status ?? 400) >= 400)) return;
  const key = fingerprintOf(access);
  await db().$transaction(async (client) => {
    const [before] = await client.$queryRaw<{ failures: number; limited: boolean | null }[]>`
      SELECT CASE WHEN fingerprint = ${key} THEN failures_in_a_row ELSE 0 END AS failures,
        fingerprint = ${key} AND problem = 'rate_limited' AND paused_until > now() AS limited
      FROM api_budgets WHERE source_id = ${access.source.id} AND budget = ${budget} FOR UPDATE`;
    // A call that was already under way must not cut short the wait that the provider asked for.
    if (!before || (before.limited && error.failure !== "rate_limited")) return;
    const failures = before.failures + 1;
    await client.$executeRaw`
      UPDATE api_budgets SET problem = ${error.failure}, problem_message = ${error.message}, problem_at = now(),
        failures_in_a_row = ${failures}, fingerprint = ${key},
        paused_until = GREATEST(now() + ${pauseSeconds(error, failures)}::float * interval '1 s',
          CASE WHEN ${before.limited ?? false} THEN paused_until END)
      WHERE source_id = ${access.source.id} AND budget = ${budget}`;
  });
}

export async function noteSuccess({ source }: ApiAccess, budget: Budget): Promise<void> {
  await db().$executeRaw`
    UPDATE api_budgets SET failures_in_a_row = 0, paused_until = NULL
    WHERE source_id = ${source.id} AND budget = ${budget} AND failures_in_a_row > 0
      AND NOT (problem = 'rate_limited' AND paused_until > now())`;
}
