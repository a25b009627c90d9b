import { noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import type { Page } from "@/lib/common/schemas";
import { db } from "@/lib/db/client";
import type { MissedSearch } from "@/lib/db/generated/client";
import { newestFirst, toPage } from "@/lib/db/paging";
import type { Source } from "@/lib/sources/source";
import { requireApiAccess } from "../api-access";
import type { Search } from "../schemas";

function toView(search: MissedSearch): Search {
  const { id, automatic, scanned, found, error } = search;
  return {
    id,
    from: search.from.toISOString(),
    to: search.to.toISOString(),
    automatic,
    state: search.state as Search["state"],
    scanned,
    found,
    error,
    createdAt: search.createdAt.toISOString(),
    finishedAt: search.finishedAt?.toISOString() ?? null,
  };
}

function cancelRunning(which: { sourceId: number; automatic?: boolean }) {
  return db().missedSearch.updateMany({
    where: { ...which, state: "running" },
    data: { state: "canceled", finishedAt: new Date() },
  });
}

/** A person has one search running for a source: a new one replaces it. */
export async function startSearch(source: Source, { from, to = new Date() }: { from: Date; to?: Date }) {
  const { api, label } = source.provider;
  if (!api?.listJobs)
    throw new AppError("conflict", `${label} has no list of jobs that Landfall could search.`);
  requireApiAccess(source);
  await cancelRunning({ sourceId: source.id, automatic: false });
  return toView(
    await db().missedSearch.create({ data: { sourceId: source.id, from, to, automatic: false } }),
  );
}

/** What they have found so far is kept. */
export async function cancelSearches(source: Source): Promise<number> {
  const { count } = await cancelRunning({ sourceId: source.id });
  if (count === 0) noteNoChange();
  return count;
}

export async function listSearches(
  source: Source,
  query: { limit: number; cursor?: string },
): Promise<Page<Search>> {
  const searches = await db().missedSearch.findMany(newestFirst(query, { sourceId: source.id }));
  return toPage(searches.map(toView), query.limit, ({ id }) => id);
}
