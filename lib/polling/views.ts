import { db } from "@/lib/db/client";
import type { ApiBudget, Poll } from "@/lib/db/generated/client";
import type { Source } from "@/lib/sources/source";
import { apiAccess } from "./api-access";
import { fingerprintOf } from "./budget";
import { type ApiProblem, POLL_REASONS, type SourceApi, type Watch } from "./schemas";

function stateOf({ givenUpAt, overdueAt, reason }: Poll): Watch["state"] {
  if (givenUpAt) return "given_up";
  if (overdueAt) return overdueAt <= new Date() ? "overdue" : "pending";
  return reason === "overflow" ? "overflow" : "details";
}

export async function watchOf(source: Source, jobId: string): Promise<Watch> {
  const poll = await db().poll.findUnique({ where: { sourceId_jobId: { sourceId: source.id, jobId } } });
  return {
    state: poll && stateOf(poll),
    overdueAt: poll?.overdueAt?.toISOString() ?? null,
    nextPollAt: (apiAccess(source) && poll?.dueAt?.toISOString()) ?? null,
    lastPollAt: poll?.lastPollAt?.toISOString() ?? null,
    polls: poll?.attempts ?? 0,
    lastStatus: poll?.lastStatus ?? null,
    lastError: poll?.lastError ?? null,
  };
}

/** A provider's list is checked every few minutes. Otherwise it takes a poll that has failed, or is held up. */
async function retriesReads({ id, provider }: Source): Promise<boolean> {
  if (provider.api?.list) return true;
  const waiting = await db().$queryRaw<unknown[]>`
    SELECT true FROM unnest(${[...POLL_REASONS]}::text[]) AS wanted (reason), LATERAL (
      SELECT due_at, last_error FROM polls WHERE source_id = ${id} AND reason = wanted.reason AND due_at IS NOT NULL
      ORDER BY due_at LIMIT 100
    ) AS soonest WHERE due_at <= now() OR last_error IS NOT NULL LIMIT 1`;
  return waiting.length > 0;
}

/** A refused key or redelivery stands until a call works. Any other failure is past once nothing waits to try again. */
async function isOngoing(source: Source, { budget, problem, failuresInARow, pausedUntil }: ApiBudget) {
  if (failuresInARow === 0) return false;
  if (budget === "writes" || problem === "unauthorized" || problem === "forbidden") return true;
  return (pausedUntil !== null && pausedUntil > new Date()) || retriesReads(source);
}

export async function sourceApiOf(source: Source): Promise<SourceApi> {
  const { api, label, kinds } = source.provider;
  const access = apiAccess(source);
  const budgets = access
    ? await db().apiBudget.findMany({
        where: { sourceId: source.id, fingerprint: fingerprintOf(access), problem: { not: null } },
        orderBy: { budget: "asc" },
      })
    : [];
  const ongoing = await Promise.all(budgets.map((row) => isOngoing(source, row)));
  return {
    providerLabel: label,
    access: access ? "ready" : api ? "no_key" : "no_api",
    canRedeliver: Boolean(api?.redeliver),
    canListJobs: Boolean(api?.list),
    pollNeedsModel: Boolean(api?.whyNotPollable({ jobId: "any", kind: kinds[0] ?? null, model: null })),
    problems: budgets.map(
      (row, index) =>
        ({
          calls: row.budget,
          failure: row.problem,
          message: row.problemMessage,
          at: row.problemAt?.toISOString(),
          ongoing: ongoing[index],
          pausedUntil: row.pausedUntil && row.pausedUntil > new Date() ? row.pausedUntil.toISOString() : null,
        }) as ApiProblem,
    ),
  };
}
