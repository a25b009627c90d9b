import { db } from "@/lib/db/client";
import { bucketEdges } from "./bucket-edges";
import { lanesOf } from "./conditions";
import type { JobFilter } from "./filter-schema";
import { matchingJobKeys } from "./matching";
import type { Histogram } from "./schemas";
import { facetOf } from "./summaries/facets";
import { readSummaries } from "./summaries/read";

const HOUR_MS = 3_600_000;
/** What the summaries cannot answer is counted from the jobs themselves, up to this many. */
const MAX_COUNTED_JOBS = 10_000;
/** The count may stop at this many, once it has been through the newest 30,000 jobs. */
const ENOUGH = 150;

type Buckets = Histogram["buckets"];

/** An open end shows at least the last hour. Only an end that the filter gives cuts a bucket short. */
function edgesOf(
  { from, to }: JobFilter,
  span: { oldest?: Date; newest?: Date },
  timeZone: string,
  finestMinutes: number,
) {
  const end = to?.getTime() ?? Math.max(Date.now(), span.newest?.getTime() ?? 0, from?.getTime() ?? 0) + 1;
  const start = from?.getTime() ?? Math.min(span.oldest?.getTime() ?? end, end - HOUR_MS);
  const edges = bucketEdges({ from: start, to: end, timeZone, finestMinutes });
  return edges.map((edge) =>
    Math.min(Math.max(edge, from?.getTime() ?? edge), to?.getTime() ?? Number.POSITIVE_INFINITY),
  );
}

function emptyBuckets(edges: number[]): Buckets {
  return edges.slice(1).map((to, index) => ({
    from: new Date(edges[index] ?? to).toISOString(),
    to: new Date(to).toISOString(),
    completed: 0,
    failed: 0,
    canceled: 0,
    pending: 0,
  }));
}

async function fromSummaries(
  filter: JobFilter,
  facet: NonNullable<ReturnType<typeof facetOf>>,
  timeZone: string,
): Promise<Buckets> {
  const lanes = await lanesOf(filter);
  const [span] = await db().$queryRaw<{ oldest: Date | null; newest: Date | null }[]>`
    SELECT min(created_at) AS oldest, max(created_at) AS newest FROM jobs`;
  const edgesAt = (finestMinutes: number) =>
    edgesOf(
      filter,
      { oldest: span?.oldest ?? undefined, newest: span?.newest ?? undefined },
      timeZone,
      finestMinutes,
    );

  let edges = edgesAt(15);
  // Up to about eight hours, where shorter buckets would fit.
  if (edges.length <= 34) {
    const all = await readSummaries({ edges, facet: "all", lanes: await lanesOf({}), groupBy: "value" });
    if (all.reduce((sum, row) => sum + row.jobs, 0) <= MAX_COUNTED_JOBS) edges = edgesAt(1);
  }

  const buckets = emptyBuckets(edges);
  for (const { key, outcome, jobs } of await readSummaries({ edges, ...facet, lanes, groupBy: "bucket" })) {
    const bucket = buckets[Number(key)];
    if (bucket) bucket[outcome] = jobs;
  }
  return buckets;
}

/** Counts all matches, unless they are very many or would take long to find; then the newest. */
async function fromMatches(filter: JobFilter, timeZone: string): Promise<Histogram> {
  const { data, nextCursor } = await matchingJobKeys(filter, { limit: MAX_COUNTED_JOBS, enough: ENOUGH });
  const span = { oldest: data.at(-1)?.createdAt, newest: data[0]?.createdAt };
  const edges = edgesOf(
    nextCursor ? { ...filter, from: span.oldest ?? filter.from } : filter,
    span,
    timeZone,
    1,
  );
  const buckets = emptyBuckets(edges);
  for (const { createdAt, outcome, test } of data) {
    const bucket = buckets[edges.findLastIndex((edge) => edge <= createdAt.getTime())];
    if (bucket && (!test || filter.test)) bucket[outcome] += 1;
  }
  return { buckets, partial: nextCursor !== null };
}

export async function jobHistogram(filter: JobFilter, timeZone: string): Promise<Histogram> {
  const facet = facetOf(filter);
  return facet
    ? { buckets: await fromSummaries(filter, facet, timeZone), partial: false }
    : fromMatches(filter, timeZone);
}
