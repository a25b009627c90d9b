import { db, Prisma } from "@/lib/db/client";
import { FACETS, GRAINS } from "./facets";

const CHANGES_AT_A_TIME = 10_000;

const FACET_VALUES = Prisma.join(
  Object.entries(FACETS).map(([name, value]) => Prisma.sql`(${name}::text, ${value})`),
);

/** Prices go by model, so no other facet keeps what an estimate is worked out from. */
const ofModels = (column: string) => Prisma.raw(`CASE facet WHEN 'model' THEN ${column} ELSE 0 END`);

export const FOLD_CHANGES = Prisma.sql`
  WITH taken_changes AS (
    DELETE FROM job_changes
    WHERE id = ANY(ARRAY(SELECT id FROM job_changes ORDER BY id LIMIT ${CHANGES_AT_A_TIME})) RETURNING *
  ), quarter_hour_sums AS (
    SELECT facet, value, start, source_id, outcome, ${ofModels("known_amounts")} AS known_amounts,
      sum(jobs) AS jobs, sum(costed) AS costed, sum(cost_usd) AS cost_usd,
      sum(${ofModels("estimated_usd")}) AS estimated_usd, sum(${ofModels("output_count")}) AS output_count,
      sum(${ofModels("compute_seconds")}) AS compute_seconds
    FROM taken_changes, LATERAL (VALUES ${FACET_VALUES}) AS facets (facet, value)
    WHERE value IS NOT NULL GROUP BY 1, 2, 3, 4, 5, 6
  ), changed_summaries AS (
    INSERT INTO job_summaries AS summary (facet, minutes, start, value, source_id, outcome, known_amounts,
      jobs, costed, cost_usd, estimated_usd, output_count, compute_seconds)
    SELECT facet, minutes, date_bin(make_interval(mins => minutes), start, 'epoch'), value, source_id, outcome,
      known_amounts, sum(jobs), sum(costed), sum(cost_usd), sum(estimated_usd), sum(output_count), sum(compute_seconds)
    FROM quarter_hour_sums, unnest(${GRAINS}::int[]) AS minutes GROUP BY 1, 2, 3, 4, 5, 6, 7 ORDER BY 1, 2, 3
    ON CONFLICT (facet, minutes, start, value, source_id, outcome, known_amounts) DO UPDATE SET
      jobs = summary.jobs + EXCLUDED.jobs,
      costed = summary.costed + EXCLUDED.costed,
      cost_usd = summary.cost_usd + EXCLUDED.cost_usd,
      estimated_usd = summary.estimated_usd + EXCLUDED.estimated_usd,
      output_count = summary.output_count + EXCLUDED.output_count,
      compute_seconds = summary.compute_seconds + EXCLUDED.compute_seconds
    RETURNING ctid, (jobs, costed, cost_usd, estimated_usd, output_count, compute_seconds) = (0, 0, 0, 0, 0, 0) AS is_empty
  )
  SELECT (SELECT count(*)::int FROM taken_changes) AS taken,
    ARRAY(SELECT ctid::text FROM changed_summaries WHERE is_empty) AS emptied`;

function foldOnce(): Promise<number> {
  return db().$transaction(async (transaction) => {
    await transaction.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('job_summaries'))`;
    const [result] = await transaction.$queryRaw<{ taken: number; emptied: string[] }[]>(FOLD_CHANGES);
    // An emptied row would keep the text of an error that has been erased.
    if (result?.emptied.length) {
      await transaction.$executeRaw`DELETE FROM job_summaries WHERE ctid = ANY(${result.emptied}::text[]::tid[])`;
    }
    return result?.taken ?? 0;
  });
}

/** Moves the recorded changes into the summaries. Readers add both, so the numbers are the same before and after. */
export async function foldChanges(claim = { carryOn: true }): Promise<void> {
  while ((await foldOnce()) === CHANGES_AT_A_TIME && claim.carryOn);
}
