import { v7 } from "uuid";
import { noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import type { Page, PageQuery } from "@/lib/common/schemas";
import { db, type Queryable } from "@/lib/db/client";
import type { BulkRun, MissedSearch } from "@/lib/db/generated/client";
import { newestFirst, toPage } from "@/lib/db/paging";
import { ProviderApiError } from "@/lib/providers/api-error";
import { requireSourceById } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import { endRun, RUNS, type RunKind, Setback } from "@/lib/work/runs";
import { wake } from "@/lib/work/wake";
import { requireApiAccess } from "../api-access";
import type { Search } from "../schemas";
import { LONGEST_JOB_MS, reachesBackTo, readList } from "./read-list";
import { outstandingAmong, recover } from "./triage";

const PASSING_FAILURES = ["rate_limited", "unavailable", "timeout", "malformed"];

export const searchKind: RunKind<unknown, string> = {
  name: "missed_search",
  async step({ id, cursor, save }) {
    const search = await db().missedSearch.findUniqueOrThrow({ where: { runId: id } });
    const { from, to, automatic } = search;
    const source = await requireSourceById(search.sourceId);
    // A person may try during a pause, and so learns at once whether the key is still refused.
    const priority = cursor === null && !automatic ? "person" : "step";
    const page = await readList(source, priority, (list, connection) => list.page(connection, cursor));
    if (page instanceof ProviderApiError) {
      // Nobody is watching an automatic search, so nobody would start it again.
      if (automatic || PASSING_FAILURES.includes(page.failure)) throw new Setback(page.message);
      throw new AppError("provider_error", page.message);
    }
    if ("waitMs" in page) return save({ cursor, tallies: {}, finished: false, ...page });

    const inRange = page.jobs.filter(
      ({ finishedAt }) => finishedAt && finishedAt >= from && finishedAt <= to,
    );
    return db().$transaction(async (client) => {
      const missed = await outstandingAmong(client, source, inRange, automatic);
      const tallies = { scanned: page.jobs.length, ...(await recover(client, source, missed, automatic)) };
      const finished = reachesBackTo(page, from.getTime() - LONGEST_JOB_MS);
      return save({ cursor: page.nextCursor, tallies, finished }, client);
    });
  },
};

function toView({ id, from, to, automatic, run }: MissedSearch & { run: BulkRun }): Search {
  const { scanned = 0, found = 0, imported = 0 } = run.tallies as Record<string, number>;
  return {
    id,
    from: from.toISOString(),
    to: to.toISOString(),
    automatic,
    state: run.state as Search["state"],
    scanned,
    found,
    imported,
    error: run.error,
    createdAt: run.createdAt.toISOString(),
    finishedAt: run.finishedAt?.toISOString() ?? null,
  };
}

async function cancelRunning(client: Queryable, which: { sourceId: number; automatic?: boolean }) {
  const running = await client.missedSearch.findMany({ where: { ...which, run: { state: "running" } } });
  for (const { runId } of running) await endRun(runId, "canceled", null, client);
  return running.length;
}

/** A person has one search running for a source: a new one replaces it. */
export async function startSearch(
  source: Source,
  { from, to = new Date() }: { from: Date; to?: Date },
  requestedBy: string,
): Promise<Search> {
  const { api, label } = source.provider;
  if (!api?.list) throw new AppError("conflict", `${label} has no list of jobs that Landfall could search.`);
  requireApiAccess(source);
  const manual = { sourceId: source.id, automatic: false };
  const run = {
    id: v7(),
    kind: searchKind.name,
    label: "Find missed jobs",
    filter: {},
    total: 0,
    requestedBy,
  };
  const search = await db().$transaction(async (client) => {
    await client.$executeRaw`SELECT FROM sources WHERE id = ${source.id} FOR NO KEY UPDATE`;
    await cancelRunning(client, manual);
    return client.missedSearch.create({
      data: { ...manual, from, to, run: { create: run } },
      include: { run: true },
    });
  });
  wake(RUNS);
  return toView(search);
}

/** What they have found so far is kept. */
export async function cancelSearches(source: Source): Promise<number> {
  const count = await cancelRunning(db(), { sourceId: source.id });
  if (count === 0) noteNoChange();
  return count;
}

export async function listSearches(source: Source, query: PageQuery): Promise<Page<Search>> {
  const page = newestFirst(query, { sourceId: source.id });
  const searches = await db().missedSearch.findMany({ ...page, include: { run: true } });
  return toPage(searches.map(toView), query.limit, ({ id }) => id);
}
