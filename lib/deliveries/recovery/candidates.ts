import { db, Prisma } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { matchingIds, type Walk } from "../matching";
import type { DeliveryFilter } from "../schemas";
import { type StoredDelivery, SUMMARY_COLUMNS } from "../stored";

const BATCH_ROWS = 1_000;
const BATCH_BYTES = 4 * 1024 * 1024;
/** Keeps a count quick. It is above the budget of any one source. */
const MAX_COUNTED = 1_000_000;

async function candidateIds(filter: DeliveryFilter, walk: Walk): Promise<Prisma.Sql> {
  const verdict = (["rejected", "unrecognized"] as const).filter(
    (one) => filter.verdict?.includes(one) ?? true,
  );
  return matchingIds({ ...filter, verdict }, await allSources(), walk);
}

export async function countCandidates(filter: DeliveryFilter): Promise<number> {
  const ids = await candidateIds(filter, { order: "newest", limit: MAX_COUNTED });
  const [{ count }] = await db().$queryRaw<[{ count: number }]>`SELECT count(*)::int FROM (${ids}) AS ids`;
  return count;
}

/** The next rejected and unrecognized deliveries that match, whole: at least one, and a bounded batch. */
export async function nextCandidates(
  filter: DeliveryFilter,
  walk: Omit<Walk, "limit">,
): Promise<StoredDelivery[]> {
  const ids = await candidateIds(filter, { ...walk, limit: BATCH_ROWS });
  const byId = Prisma.raw(walk.order === "newest" ? "id DESC" : "id");
  return db().$queryRaw<StoredDelivery[]>`
    SELECT ${SUMMARY_COLUMNS}, headers, body FROM (
      SELECT *, sum(octet_length(headers) + coalesce(octet_length(body), 0))
        OVER (ORDER BY ${byId} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
      FROM deliveries WHERE id = ANY (ARRAY(${ids}))
    ) AS batch WHERE coalesce(bytes_before, 0) < ${BATCH_BYTES} ORDER BY ${byId}`;
}
