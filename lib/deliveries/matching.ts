import { MAX, NIL } from "uuid";
import { type Reason, UNRECOGNIZED_REASONS, VERDICTS, type Verdict } from "@/lib/common/words";
import { Prisma } from "@/lib/db/client";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { type Source, UNKNOWN_SOURCE_ID } from "@/lib/sources/source";
import { needsAttention, PROBLEM_VERDICTS } from "./needs-attention";
import type { DeliveryFilter } from "./schemas";

const { sql, raw } = Prisma;
const ALWAYS = sql`true`;
/** Written out, since a partial index has it as its condition. */
const UNKNOWN_SOURCE = raw(String(UNKNOWN_SOURCE_ID));

export interface Walk {
  order: "newest" | "oldest";
  /** Start beyond this id. */
  after?: string | null;
  limit: number;
}

export function verdictOf(reason: Reason): "rejected" | "unrecognized" {
  return UNRECOGNIZED_REASONS.some((unrecognized) => unrecognized === reason) ? "unrecognized" : "rejected";
}

/** The indexed column that narrows the filter most, and its values. */
function narrowest(filter: DeliveryFilter, reasons: Reason[] | undefined, verdicts: Verdict[]) {
  if (filter.needsAttention) {
    return { column: "verdict", keys: PROBLEM_VERDICTS.filter((verdict) => verdicts.includes(verdict)) };
  }
  if (filter.jobId !== undefined) return { column: "job_id", keys: [filter.jobId] };
  return reasons ? { column: "reason", keys: reasons } : { column: "verdict", keys: verdicts };
}

/**
 * A query for the ids of the next deliveries that match. It merges one short index scan for each source
 * and verdict (or reason), so its cost depends on `limit` and not on the size of the table.
 */
export function matchingIds(
  filter: DeliveryFilter,
  sources: Source[],
  { order, after, limit }: Walk,
): Prisma.Sql {
  const verdicts = VERDICTS.filter((verdict) => filter.verdict?.includes(verdict) ?? true);
  const reasons =
    filter.reason && [...new Set(filter.reason)].filter((reason) => verdicts.includes(verdictOf(reason)));
  const { column, keys } = narrowest(filter, reasons, verdicts);
  const isOfJob = filter.jobId === undefined ? ALWAYS : sql`job_id = ${filter.jobId}`;
  const hasVerdict = sql`verdict = ANY (${verdicts}::text[])`;
  const hasReason = reasons && column !== "reason" ? sql`reason = ANY (${reasons}::text[])` : ALWAYS;
  const isUnsettled = (sourceId: Prisma.Sql, verdict: Prisma.Sql) =>
    filter.needsAttention ? needsAttention(sourceId, verdict, sources) : ALWAYS;

  const slugs = filter.source && [...new Set(filter.source)];
  const sourceIds = slugs
    ? sources.filter(({ slug }) => slugs.includes(slug)).map(({ id }) => id)
    : [UNKNOWN_SOURCE_ID, ...sources.map(({ id }) => id)];
  const wantsUnknown = verdicts.includes("rejected") && (reasons?.includes("unknown_source") ?? true);
  // Needs attention counts what came before its source did with the unknown slugs, and not with that source.
  const unknownSlugs = (wantsUnknown && slugs ? slugs : []).filter(
    (slug) => !(filter.needsAttention && sources.some((source) => source.slug === slug)),
  );

  const [direction, beyond] = order === "newest" ? [sql`DESC`, sql`<`] : [sql`ASC`, sql`>`];
  const isInRange = sql`
    id >= ${filter.from ? firstDeliveryIdAt(filter.from) : NIL}::uuid
    AND id < ${filter.to ? firstDeliveryIdAt(filter.to) : MAX}::uuid
    AND ${after ? sql`id ${beyond} ${after}::uuid` : ALWAYS}`;

  // ANY holds the planner to the intended index, as in `deliveriesInOrder`.
  return sql`
    SELECT id FROM unnest(${sourceIds}::int[]) AS wanted_source, unnest(${keys}::text[]) AS wanted_key, LATERAL (
      SELECT id FROM deliveries
      WHERE source_id = ANY (ARRAY[wanted_source]) AND ${raw(column)} = wanted_key AND ${isInRange}
        AND ${column === "job_id" ? hasVerdict : isOfJob} AND ${hasReason}
        AND ${isUnsettled(sql`wanted_source`, sql`wanted_key`)}
      ORDER BY source_id ${direction}, id ${direction} LIMIT ${limit}) AS of_source
    UNION ALL
    SELECT id FROM unnest(${unknownSlugs}::text[]) AS wanted_slug, LATERAL (
      SELECT id FROM deliveries
      WHERE source_id = ${UNKNOWN_SOURCE} AND lower(btrim(sent_to)) = ANY (ARRAY[wanted_slug]) AND ${isInRange}
        AND ${isOfJob} AND ${isUnsettled(UNKNOWN_SOURCE, sql`'rejected'`)}
      ORDER BY lower(btrim(sent_to)) ${direction}, id ${direction} LIMIT ${limit}) AS of_unknown_slug
    ORDER BY id ${direction} LIMIT ${limit}`;
}
