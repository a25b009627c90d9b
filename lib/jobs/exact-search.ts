import { db } from "@/lib/db/client";
import { hasMetadata } from "./conditions";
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

type Searching = Partial<Record<"q" | "metadataKey" | "metadataValue", string | string[]>>;

/**
 * The same filter, with a search such as `customer:acme` spelled out as a key and a value. If no job has that
 * pair, and `findsMore` accepts no spelling either, it stays a search for a text.
 */
export async function withExactSearch<Filter extends Searching>(
  filter: Filter,
  findsMore?: (spelledOut: Filter) => Promise<boolean>,
): Promise<Filter> {
  const { q = "", metadataKey = [], metadataValue = [], ...others } = filter;
  const withPair = ({ key, value }: MetadataPair) =>
    ({
      ...others,
      metadataKey: [metadataKey, key].flat(),
      metadataValue: [metadataValue, value].flat(),
    }) as Filter;
  const pairs = pairsIn(String(q)).filter(({ value }) => value);
  for (const pair of pairs) if (await someJobHas(pair)) return withPair(pair);
  for (const spelledOut of pairs.map(withPair)) if (await findsMore?.(spelledOut)) return spelledOut;
  return filter;
}
