import { REASONS, type Reason } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { matchingIds, verdictOf, type Walk } from "../matching";
import { PROBLEM_VERDICTS } from "../needs-attention";
import type { DeliveryFilter } from "../schemas";
import { type StoredDelivery, SUMMARY_COLUMNS } from "../stored";

/** Keeps a count quick. It is above the budget of any one source. */
const MAX_COUNTED = 1_000_000;

async function candidateIds(filter: DeliveryFilter, walk: Walk): Promise<Prisma.Sql> {
  const verdict = PROBLEM_VERDICTS.filter((one) => filter.verdict?.includes(one) ?? true);
  return matchingIds({ ...filter, verdict }, await allSources(), walk);
}

async function countByWalking(filter: DeliveryFilter): Promise<number> {
  const ids = await candidateIds(filter, { order: "newest", limit: MAX_COUNTED });
  const [{ count }] = await db().$queryRaw<[{ count: number }]>`SELECT count(*)::int FROM (${ids}) AS ids`;
  return count;
}

/** Reads the budget's running totals where they answer the filter, and counts only the rest. */
export async function countCandidates(filter: DeliveryFilter): Promise<number> {
  const { source: slugs, verdict, reason, jobId, from, to, needsAttention } = filter;
  if (jobId !== undefined || from || to || needsAttention) return countByWalking(filter);

  const reasons = (reason ?? REASONS).filter((one) => verdict?.includes(verdictOf(one)) ?? true);
  // All unknown slugs share one total.
  const hasTotal = (one: Reason) => verdictOf(one) === "rejected" && !(slugs && one === "unknown_source");
  const sources = (await allSources()).filter(({ slug }) => slugs?.includes(slug));
  const totals = await db().rejectionGroup.aggregate({
    where: {
      reason: { in: reasons.filter(hasTotal) },
      sourceId: slugs && { in: sources.map(({ id }) => id) },
    },
    _sum: { count: true },
  });
  const rest = await countByWalking({ source: slugs, reason: reasons.filter((one) => !hasTotal(one)) });
  return (totals._sum.count ?? 0) + rest;
}

/** The next rejected and unrecognized deliveries that match, whole. The last one may go over `bytes`. */
export async function nextCandidates(
  filter: DeliveryFilter,
  { bytes, ...walk }: Walk & { bytes: number },
): Promise<StoredDelivery[]> {
  const ids = await candidateIds(filter, walk);
  const byId = Prisma.raw(walk.order === "newest" ? "id DESC" : "id");
  return db().$queryRaw<StoredDelivery[]>`
    SELECT ${SUMMARY_COLUMNS}, headers, query, body FROM (
      SELECT *, sum(octet_length(headers) + coalesce(octet_length(body), 0))
        OVER (ORDER BY ${byId} ROWS BETWEEN UNBOUNDED PRECEDING AND 1 PRECEDING) AS bytes_before
      FROM deliveries WHERE id = ANY (ARRAY(${ids}))
    ) AS batch WHERE coalesce(bytes_before, 0) < ${bytes} ORDER BY ${byId}`;
}
