import { db, Prisma } from "@/lib/db/client";
import { FACETS, GRAINS } from "./facets";

const CHANGES_AT_A_TIME = 10_000;

const FACET_VALUES = Prisma.join(
  Object.entries(FACETS).map(([name, value]) => Prisma.sql`(${name}::text, ${value})`),
);

export const FOLD_CHANGES = Prisma.sql`
  WITH taken_changes AS (
    DELETE FROM job_changes
    WHERE id = ANY(ARRAY(SELECT id FROM job_changes ORDER BY id LIMIT ${CHANGES_AT_A_TIME})) RETURNING *
  ), quarter_hour_sums AS (
    SELECT facet, value, start, source_id, outcome, sum(jobs) AS jobs, sum(costed) AS costed, sum(cost_usd) AS cost_usd
    FROM taken_changes, LATERAL (VALUES ${FACET_VALUES}) AS facets (facet, value)
    WHERE value IS NOT NULL GROUP BY 1, 2, 3, 4, 5
  ), changed_summaries AS (
    INSERT INTO job_summaries AS summary (facet, minutes, start, value, source_id, outcome, jobs, costed, cost_usd)
    SELECT facet, minutes, date_bin(make_interval(mins => minutes), start, 'epoch'), value, source_id, outcome,
      sum(jobs), sum(costed), sum(cost_usd)
    FROM quarter_hour_sums, unnest(${GRAINS}::int[]) AS minutes GROUP BY 1, 2, 3, 4, 5, 6 ORDER BY 1, 2, 3
    ON CONFLICT (facet, minutes, start, value, source_id, outcome) DO UPDATE SET jobs = summary.jobs + EXCLUDED.jobs,
      costed = summary.costed + EXCLUDED.costed, cost_usd = summary.cost_usd + EXCLUDED.cost_usd
    RETURNING ctid, jobs = 0 AND costed = 0 AND cost_usd = 0 AS is_empty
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
