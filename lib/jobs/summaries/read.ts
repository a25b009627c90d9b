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

interface Selection {
  /** The buckets' boundaries, in milliseconds and ascending. */
  edges: number[];
  facet: Facet;
  /** All of the facet's values, if not given. */
  values?: string[];
}

const isoTimes = (times: (number | Date)[]) => times.map((time) => new Date(time).toISOString());

/**
 * Rows that add up to the jobs of each bucket: summaries, changes not yet folded, and single jobs where no grain
 * fits. They are read in one statement, and so in one snapshot: a change is counted once, folded or not.
 */
function parts({ edges, facet, values }: Selection): Prisma.Sql {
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
  const columns = raw(
    "source_id, outcome, known_amounts, jobs, costed, cost_usd, estimated_usd, output_count, compute_seconds",
  );
  return sql`
    WITH piece AS (
      SELECT * FROM ROWS FROM (json_to_recordset(${JSON.stringify(pieces)}::json)
        AS (bucket int, minutes int, since timestamptz, until timestamptz)) WITH ORDINALITY
    )
    SELECT * FROM (
      SELECT bucket, value, ${columns} FROM piece, LATERAL (
        SELECT * FROM job_summaries
        WHERE facet = ${facet} AND minutes = piece.minutes AND start >= since AND start < until
          AND ${isWanted} OFFSET 0
      ) AS summary
      UNION ALL
      SELECT bucket, ${facetValue}, ${columns} FROM job_changes
      JOIN piece ON ordinality = width_bucket(start, ${isoTimes(pieces.map(({ since }) => since))}::timestamptz[])
      WHERE minutes > 0 AND start < until
      UNION ALL
      SELECT bucket, ${facetValue}, ${columns} FROM piece, LATERAL (
        SELECT source_id, outcome, model, raw_event, job_error_group(error) AS error_group, degraded,
          duplicates > 0 AS has_duplicates, retries > 0 AS has_retries,
          job_known_amounts(cost_usd, estimated_usd, output_count, compute_seconds) AS known_amounts, 1 AS jobs,
          (cost_usd IS NOT NULL)::int AS costed, cost_usd, estimated_usd, output_count, compute_seconds
        FROM jobs WHERE minutes = 0 AND created_at >= since AND created_at < until AND NOT test OFFSET 0
      ) AS job
    ) AS part
    WHERE ${isWanted}`;
}

interface SummaryQuery extends Selection {
  lanes: Lanes;
  groupBy: "bucket" | "value";
  hasCost?: boolean;
}

interface SummaryRow {
  /** The bucket's index, or the value. */
  key: string;
  outcome: Outcome;
  jobs: number;
}

export function readSummaries({
  lanes,
  groupBy,
  hasCost,
  ...selection
}: SummaryQuery): Promise<SummaryRow[]> {
  const jobs = raw(hasCost === undefined ? "sum(jobs)" : hasCost ? "sum(costed)" : "sum(jobs - costed)");
  return db().$queryRaw<SummaryRow[]>`
    SELECT ${raw(groupBy)}::text AS key, outcome, ${jobs}::int AS jobs FROM (${parts(selection)}) AS part
    WHERE ${inLanes(lanes, "part")} GROUP BY ${raw(groupBy)}, outcome HAVING ${jobs} > 0`;
}

/** In the order of the bits of `job_known_amounts()`. */
const AMOUNTS = ["cost_usd", "estimated_usd", "output_count", "compute_seconds"];

const KNOWN_SUMS = raw(
  AMOUNTS.map(
    (amount, bit) => `CASE WHEN known_amounts & ${2 ** bit} > 0 THEN sum(${amount}) END AS ${amount}`,
  ).join(", "),
);

/**
 * Rows with the columns of a job, each of which stands for `jobs` like ones: of one bucket, model, source and
 * outcome, and with the same amounts unknown. An amount is their sum, and `created_at` is the bucket's start.
 */
export const likeJobs = (edges: number[], models?: string[]) => sql`
  SELECT (${isoTimes(edges)}::timestamptz[])[bucket + 1] AS created_at, nullif(value, '') AS model, source_id, outcome,
    false AS test, sum(jobs) AS jobs, ${KNOWN_SUMS}
  FROM (${parts({ edges, facet: "model", values: models })}) AS part
  GROUP BY bucket, value, source_id, outcome, known_amounts HAVING sum(jobs) > 0 OFFSET 0`;
