import { AppError } from "@/lib/common/errors";
import { processWide } from "@/lib/common/process-wide";
import { singleFlight } from "@/lib/common/single-flight";
import { ingestDb } from "@/lib/db/client";
import { type Source, toSource } from "./source";

/** Between these ages the sources are still served, while newer ones load. */
const REFRESH_AFTER_MS = 1_000;
const EXPIRE_AFTER_MS = 1_800;

const changes = processWide("source-changes", () => ({ count: 0 }));
let cached = { sources: [] as Source[], loadedAt: Number.NEGATIVE_INFINITY, changeCount: 0 };

async function liveRows() {
  const rows = await ingestDb().source.findMany({
    include: { secrets: { orderBy: { id: "asc" } } },
    orderBy: { id: "asc" },
  });
  if (!rows.some(({ deletedAt }) => deletedAt)) return rows;
  const live = await ingestDb().$queryRaw<{ id: number }[]>`SELECT id FROM live_sources`;
  return rows.filter((row) => live.some(({ id }) => id === row.id));
}

const load = singleFlight(async () => {
  const asOf = { loadedAt: performance.now(), changeCount: changes.count };
  cached = { sources: (await liveRows()).map(toSource), ...asOf };
});

/** Every source. A change made on another instance shows within two seconds. */
export async function allSources(): Promise<Source[]> {
  const changeCount = changes.count;
  const age = performance.now() - cached.loadedAt;
  if (age > EXPIRE_AFTER_MS) await load();
  // A failure here shows when the cache expires and the load is waited for.
  else if (age > REFRESH_AFTER_MS) load().catch(() => {});
  while (cached.changeCount < changeCount) await load();
  return cached.sources;
}

/** Call after committing a change to a source, so that this instance sees it at once. */
export function sourcesChanged(): void {
  changes.count += 1;
}

/** Every source as it is this moment, even if another instance has just changed one. Only the caller waits. */
export async function freshSources(): Promise<Source[]> {
  const askedAt = performance.now();
  while (cached.loadedAt < askedAt) await load();
  return cached.sources;
}

export function sourceNamed(sources: Source[], slug: string): Source | undefined {
  const wanted = slug.trim().toLowerCase();
  return sources.find((source) => source.slug === wanted);
}

/** Looks again before giving up, since another instance may have made the source a moment ago. */
async function requireOne(find: (sources: Source[]) => Source | undefined, name: string): Promise<Source> {
  const known = find(await allSources());
  if (known) return known;
  const fresh = find(await freshSources());
  if (!fresh) throw new AppError("not_found", `There is no source ${name}.`);
  return fresh;
}

export function requireSource(slug: string): Promise<Source> {
  return requireOne((sources) => sourceNamed(sources, slug), `named ${JSON.stringify(slug)}`);
}

export function requireSourceById(id: number): Promise<Source> {
  return requireOne((sources) => sources.find((source) => source.id === id), `with the id ${id}`);
}

export const slugsOf = (ids: number[]) =>
  Promise.all(ids.map(async (id) => (await requireSourceById(id)).slug));
