import { subMilliseconds } from "date-fns/subMilliseconds";
import { db } from "@/lib/db/client";
import { fingerprint } from "@/lib/db/encryption";
import type { ProviderApiError } from "@/lib/providers/api-error";
import type { ProviderApi } from "@/lib/providers/types";
import type { ApiAccess } from "./api-access";
import { isRequestsOwn, type Trouble, troubleAfter } from "./pause-policy";

export const BUDGETS = ["reads", "writes"] as const;
export type Budget = (typeof BUDGETS)[number];

/** The user's own app calls the provider with the same key, so Landfall's steady rate is half the limit. */
const SHARE_OF_LIMIT = 0.5;

/**
 * How many seconds of the steady rate each kind of call may spend in advance. Less urgent calls stop
 * sooner, which leaves the rest to more urgent ones; even all of it stays under a minute's limit.
 * `step` is for the first call in each step of a run, so that polls cannot stall it, and `bulk` for the others.
 */
const SECONDS_AHEAD = { person: 50, step: 40, poll: 30, bulk: 20 } as const;
export type Priority = keyof typeof SECONDS_AHEAD;

export function fingerprintOf({ connection }: ApiAccess): string {
  return fingerprint(`${connection.apiUrl} ${connection.apiKey}`);
}

/** The time between calls at the steady rate. */
export function secondsPerCall(api: ProviderApi, budget: Budget): number {
  const requests = budget === "reads" ? (api.requestsPerPoll ?? 1) : 1;
  return (requests * 60) / (api.rateLimit[budget] * SHARE_OF_LIMIT);
}

/** How many reads of this priority could be reserved at this moment. */
export async function roomForReads(access: ApiAccess, priority: Priority): Promise<number> {
  const [row] = await db().$queryRaw<{ secondsSpent: number; isPaused: boolean | null }[]>`
    SELECT greatest(0, date_part('epoch', spent_until - now())) AS "secondsSpent",
      fingerprint = ${fingerprintOf(access)} AND paused_until > now() AS "isPaused"
    FROM api_budgets WHERE source_id = ${access.source.id} AND budget = 'reads'`;
  const secondsLeft = row?.isPaused ? 0 : SECONDS_AHEAD[priority] - (row?.secondsSpent ?? 0);
  return Math.max(0, Math.ceil(secondsLeft / secondsPerCall(access.api, "reads")));
}

/**
 * Takes room for polls, pages or redeliveries from the budget that all instances share. Returns 0, or
 * the milliseconds after which to ask again. A person may try during a pause, unless the provider asked for it.
 */
export async function reserve(access: ApiAccess, budget: Budget, priority: Priority, calls = 1) {
  const sourceId = access.source.id;
  const cost = calls * secondsPerCall(access.api, budget);
  const ahead = SECONDS_AHEAD[priority];
  const [row] = await db().$queryRaw<{ waitMs: number }[]>`
    WITH pause AS (
      SELECT paused_until FROM api_budgets
      WHERE source_id = ${sourceId} AND budget = ${budget} AND fingerprint = ${fingerprintOf(access)}
        AND paused_until > now() AND (${priority !== "person"} OR problem = 'rate_limited')
    ), reserved AS (
      INSERT INTO api_budgets (source_id, budget, spent_until, fingerprint)
      SELECT ${sourceId}, ${budget}, now() + ${cost}::float * interval '1 s', ${fingerprintOf(access)}
      WHERE NOT EXISTS (SELECT FROM pause)
      ON CONFLICT (source_id, budget) DO UPDATE
      SET spent_until = greatest(api_budgets.spent_until, now()) + ${cost}::float * interval '1 s'
      WHERE api_budgets.spent_until - ${ahead}::int * interval '1 s' <= clock_timestamp()
      RETURNING true
    ), next_room AS (
      SELECT greatest(spent_until - ${ahead}::int * interval '1 s', (SELECT paused_until FROM pause)) AS at
      FROM api_budgets WHERE source_id = ${sourceId} AND budget = ${budget}
    )
    SELECT greatest(20, ceil(date_part('epoch', (SELECT at FROM next_room) - now()) * 1000)) AS "waitMs"
    WHERE NOT EXISTS (SELECT FROM reserved)`;
  return row?.waitMs ?? 0;
}

/** Whether the provider answered the latest read by refusing this key. */
export async function isKeyRefused(access: ApiAccess): Promise<boolean> {
  const refusals = await db().apiBudget.count({
    where: {
      sourceId: access.source.id,
      budget: "reads",
      fingerprint: fingerprintOf(access),
      problem: "unauthorized",
      failuresInARow: { gt: 0 },
    },
  });
  return refusals > 0;
}

/** Keeps a failure for the source's page, and pauses background calls if it is not just one job's. */
export async function noteFailure(access: ApiAccess, budget: Budget, error: ProviderApiError, tookMs = 0) {
  if (isRequestsOwn(error)) return;
  const where = { sourceId: access.source.id, budget };
  const key = fingerprintOf(access);
  const failedAt = performance.now();
  await db().$transaction(async (client) => {
    const [row] = await client.$queryRaw<(Trouble & { fingerprint: string; now: Date })[]>`
      SELECT clock_timestamp() AS now, fingerprint, problem, problem_at AS "problemAt",
        failures_in_a_row AS "failuresInARow", paused_until AS "pausedUntil"
      FROM api_budgets WHERE source_id = ${where.sourceId} AND budget = ${budget} FOR UPDATE`;
    if (!row) return;
    const startedAt = subMilliseconds(row.now, tookMs + performance.now() - failedAt);
    const trouble = troubleAfter(row.fingerprint === key ? row : null, error, { startedAt, now: row.now });
    if (!trouble) return;
    const data = { ...trouble, problemMessage: error.message, fingerprint: key };
    await client.apiBudget.updateMany({ where, data });
  });
}

export async function noteSuccess({ source }: ApiAccess, budget: Budget): Promise<void> {
  await db().$executeRaw`
    UPDATE api_budgets SET failures_in_a_row = 0, paused_until = NULL
    WHERE source_id = ${source.id} AND budget = ${budget} AND failures_in_a_row > 0
      AND NOT (problem = 'rate_limited' AND paused_until > now())`;
}
