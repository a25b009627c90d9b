import { db } from "@/lib/db/client";
import type { Poll } from "@/lib/db/generated/client";
import type { Source } from "@/lib/sources/source";
import { apiAccess } from "./api-access";
import { fingerprintOf } from "./budget";
import type { ApiProblem, SourceApi, Watch } from "./schemas";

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

export async function sourceApiOf(source: Source): Promise<SourceApi> {
  const { api, label, kinds } = source.provider;
  const access = apiAccess(source);
  const budgets = access
    ? await db().apiBudget.findMany({
        where: { sourceId: source.id, fingerprint: fingerprintOf(access), problem: { not: null } },
        orderBy: { budget: "asc" },
      })
    : [];
  return {
    providerLabel: label,
    access: access ? "ready" : api ? "no_key" : "no_api",
    canRedeliver: Boolean(api?.redeliver),
    canListJobs: Boolean(api?.list),
    pollNeedsModel: Boolean(api?.whyNotPollable({ jobId: "any", kind: kinds[0] ?? null, model: null })),
    problems: budgets.map(
      (row) =>
        ({
          calls: row.budget,
          failure: row.problem,
          message: row.problemMessage,
          at: row.problemAt?.toISOString(),
          ongoing: row.failuresInARow > 0,
          pausedUntil: row.pausedUntil && row.pausedUntil > new Date() ? row.pausedUntil.toISOString() : null,
        }) as ApiProblem,
    ),
  };
}
