import { type Reason, UNRECOGNIZED_REASONS } from "@/lib/common/words";
import { db } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { verdictOf } from "./matching";
import type { DeliveryGroup } from "./schemas";
import { slugOf } from "./stored";

/** Unrecognized deliveries have no budget and so no running totals: they are counted, up to here. */
const MAX_COUNTED = 10_000;

interface GroupRow {
  sourceId: number;
  reason: Reason;
  count: number;
  bytes: number | null;
  evicted: number;
  firstAt: Date | null;
  lastAt: Date | null;
  latestId: string | null;
}

/** Rejected and unrecognized deliveries by source and reason, the most recently seen first. */
export async function deliveryGroups(): Promise<DeliveryGroup[]> {
  const sources = await allSources();
  // See `deliveriesInOrder` for why it says ANY.
  const groups = await db().$queryRaw<GroupRow[]>`
    WITH unrecognized_group AS (
      SELECT wanted_source AS source_id, wanted_reason AS reason, (
        SELECT count(*)::int FROM (
          SELECT FROM deliveries WHERE source_id = ANY (ARRAY[wanted_source]) AND reason = wanted_reason
          ORDER BY source_id DESC, id DESC LIMIT ${MAX_COUNTED}) AS counted) AS count
      FROM unnest(${sources.map(({ id }) => id)}::int[]) AS wanted_source,
        unnest(${UNRECOGNIZED_REASONS}::text[]) AS wanted_reason
    ), total AS (
      SELECT source_id, reason, count, bytes, evicted FROM rejection_groups
      UNION ALL
      SELECT source_id, reason, count, NULL, 0 FROM unrecognized_group
    )
    SELECT source_id AS "sourceId", reason, count, bytes::float, evicted::float,
      earliest.received_at AS "firstAt", latest.received_at AS "lastAt", latest.id AS "latestId"
    FROM total
    LEFT JOIN LATERAL (
      SELECT received_at FROM deliveries WHERE source_id = ANY (ARRAY[total.source_id]) AND reason = total.reason
      ORDER BY source_id, id LIMIT 1) AS earliest ON true
    LEFT JOIN LATERAL (
      SELECT id, received_at FROM deliveries WHERE source_id = ANY (ARRAY[total.source_id]) AND reason = total.reason
      ORDER BY source_id DESC, id DESC LIMIT 1) AS latest ON true
    WHERE latest.id IS NOT NULL OR evicted > 0
    ORDER BY latest.id DESC NULLS LAST, source_id, reason`;

  return groups.map(({ sourceId, ...group }) => ({
    source: slugOf(sourceId, sources),
    verdict: verdictOf(group.reason),
    ...group,
    countIsExact: group.bytes !== null || group.count < MAX_COUNTED,
    firstAt: group.firstAt?.toISOString() ?? null,
    lastAt: group.lastAt?.toISOString() ?? null,
  }));
}
