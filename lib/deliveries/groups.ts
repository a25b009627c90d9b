import { type Reason, UNRECOGNIZED_REASONS } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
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

/** The first deliveries of the group `held`. See `matchingIds` for why it says ANY. */
function members(columns: string, direction: "ASC" | "DESC", limit: number): Prisma.Sql {
  return Prisma.raw(`
    SELECT ${columns} FROM deliveries WHERE source_id = ANY (ARRAY[held.source_id]) AND reason = held.reason
    ORDER BY source_id ${direction}, id ${direction} LIMIT ${limit}`);
}

/** Rejected and unrecognized deliveries by source and reason, the most recently seen first. */
export async function deliveryGroups(): Promise<DeliveryGroup[]> {
  const sources = await allSources();
  const groups = await db().$queryRaw<GroupRow[]>`
    SELECT source_id AS "sourceId", reason, count, bytes::float, evicted::float,
      earliest.received_at AS "firstAt", latest.received_at AS "lastAt", latest.id AS "latestId"
    FROM (
      SELECT source_id, reason, count, bytes, evicted FROM rejection_groups
      UNION ALL
      SELECT source_id, reason, (SELECT count(*)::int FROM (${members("", "DESC", MAX_COUNTED)}) AS counted), NULL, 0
      FROM (
        SELECT * FROM unnest(${sources.map(({ id }) => id)}::int[]) AS source_id,
          unnest(${UNRECOGNIZED_REASONS}::text[]) AS reason) AS held
    ) AS held
    LEFT JOIN LATERAL (${members("received_at", "ASC", 1)}) AS earliest ON true
    LEFT JOIN LATERAL (${members("id, received_at", "DESC", 1)}) AS latest ON true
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
