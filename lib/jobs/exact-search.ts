import { db } from "@/lib/db/client";
import { hasMetadata } from "./conditions";
import type { JobFilter } from "./filter-schema";
import { type MetadataPair, pairsIn } from "./metadata-pairs";

/** A pair that is not among this many of the newest jobs is rare enough for its index to answer quickly. */
const NEWEST_JOBS = 500;

async function someJobHas({ key, value }: MetadataPair): Promise<boolean> {
  const has = hasMetadata(key, value);
  // Were it asked for only one row, the planner would read every job in the hope of an early match.
  const [row] = await db().$queryRaw<{ found: boolean }[]>`
    WITH indexed AS MATERIALIZED (SELECT FROM jobs AS job WHERE ${has})
    SELECT EXISTS (
        SELECT FROM (SELECT metadata FROM jobs ORDER BY created_at DESC, seq DESC LIMIT ${NEWEST_JOBS}) AS job WHERE ${has})
      OR EXISTS (SELECT FROM indexed) AS found`;
  return row?.found === true;
}

/** The pair that a search such as `customer:acme` stands for. If no job has it, the search is for a text. */
export async function exactPairOf(q: string | undefined): Promise<MetadataPair | undefined> {
  for (const pair of pairsIn(q ?? "")) {
    if (pair.value && (await someJobHas(pair))) return pair;
  }
}

/** The same filter, with such a search spelled out as a key and a value. */
export async function withExactSearch(filter: JobFilter): Promise<JobFilter> {
  const pair = await exactPairOf(filter.q);
  if (!pair) return filter;
  const { q, metadataKey = [], metadataValue = [], ...others } = filter;
  return {
    ...others,
    metadataKey: [...metadataKey, pair.key],
    metadataValue: [...metadataValue, pair.value],
  };
}
