import type { Outcome } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { inLanes, type Lanes } from "../conditions";
import { FACETS, type Facet, GRAINS } from "./facets";

const { sql, raw } = Prisma;

interface Piece {
  /** The grain that covers it; 0 for a remainder, which is counted from the jobs themselves. */
  minutes: number;
  from: number;
  to: number;
}

/** Covers a stretch of time with the coarsest grains that fit. */
function cover(from: number, to: number, [minutes, ...finer] = GRAINS): Piece[] {
  if (from >= to) return [];
  if (!minutes) return [{ minutes: 0, from, to }];
  const length = minutes * 60_000;
  const first = Math.ceil(from / length) * length;
  const last = Math.floor(to / length) * length;
  if (first >= last) return cover(from, to, finer);
  return [...cover(from, first, finer), { minutes, from: first, to: last }, ...cover(last, to, finer)];
}

interface SummaryQuery {
  /** The buckets' boundaries, in milliseconds and ascending. */
  edges: number[];
  facet: Facet;
  /** All of the facet's values, if not given. */
  values?: string[];
  lanes: Lanes;
  groupBy: "bucket" | "value" | "source_id";
}

export interface SummaryRow {
  /** The bucket's index, the value or the source's id. */
  key: string;
  outcome: Outcome;
  jobs: number;
  costed: number;
  costUsd: number;
}

/** One statement, and so one snapshot: a change is counted once, whether or not it has been folded. */
export function readSummaries({ edges, facet, values, lanes, groupBy }: SummaryQuery): Promise<SummaryRow[]> {
  const pieces = edges.flatMap((from, bucket) =>
    cover(from, edges[bucket + 1] ?? from).map((piece) => ({
      bucket,
      minutes: piece.minutes,
      since: new Date(piece.from),
      until: new Date(piece.to),
    })),
  );
  const facetValue = FACETS[facet];
  const isWanted = values ? sql`value = ANY(${values}::text[])` : sql`value IS NOT NULL`;
  const times = pieces.map((piece) => piece.since.toISOString());
  return db().$queryRaw<SummaryRow[]>`
    WITH piece AS (
      SELECT * FROM ROWS FROM (json_to_recordset(${JSON.stringify(pieces)}::json)
        AS (bucket int, minutes int, since timestamptz, until timestamptz)) WITH ORDINALITY
    )
    SELECT ${raw(groupBy)}::text AS key, outcome, sum(jobs)::int AS jobs, sum(costed)::int AS costed,
      sum(cost_usd)::float8 AS "costUsd"
    FROM (
      SELECT bucket, summary.* FROM piece, LATERAL (
        SELECT value, source_id, outcome, jobs, costed, cost_usd FROM job_summaries
        WHERE facet = ${facet} AND minutes = piece.minutes AND start >= since AND start < until
          AND ${isWanted} OFFSET 0
      ) AS summary
      UNION ALL
      SELECT bucket, ${facetValue}, source_id, outcome, jobs, costed, cost_usd
      FROM job_changes JOIN piece ON ordinality = width_bucket(start, ${times}::timestamptz[])
      WHERE minutes > 0 AND start < until
      UNION ALL
      SELECT bucket, ${facetValue}, source_id, outcome, 1, (cost_usd IS NOT NULL)::int, coalesce(cost_usd, 0)
      FROM piece, LATERAL (
        SELECT source_id, outcome, model, raw_event, job_error_group(error) AS error_group, degraded,
          duplicates > 0 AS has_duplicates, retries > 0 AS has_retries, cost_usd
        FROM jobs WHERE minutes = 0 AND created_at >= since AND created_at < until AND NOT test OFFSET 0
      ) AS job
    ) AS counted
    WHERE ${inLanes(lanes, "counted")} AND ${isWanted}
    GROUP BY ${raw(groupBy)}, outcome HAVING sum(jobs) > 0`;
}
