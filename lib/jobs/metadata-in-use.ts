import { db, Prisma } from "@/lib/db/client";
import { hasText, hasTextIndex, likePattern } from "./conditions";
import type { MetadataKey, MetadataValue } from "./schemas";

/** Read from the jobs themselves, so that nothing is left to suggest once a customer's jobs are erased. */

const { sql } = Prisma;

const JOBS_READ = 5000;
/** One job may have a thousand keys. */
const PAIRS_READ = 50_000;
const MOST_KEYS = 100;
const MOST_VALUES = 10;

const NEWEST_JOBS = sql`SELECT metadata, search_text FROM jobs ORDER BY created_at DESC, seq DESC LIMIT ${JOBS_READ}`;

/** The keys and values of these jobs that a filter can name. */
const pairsOf = (jobs: Prisma.Sql) => sql`
  SELECT key COLLATE "C", value #>> '{}' COLLATE "C" AS value FROM (${jobs}) AS job, jsonb_each(job.metadata)
  WHERE jsonb_typeof(value) IN ('string', 'number', 'boolean') AND value <> '""' AND key <> '' LIMIT ${PAIRS_READ}`;

/** The commonest first. */
export function metadataKeys(): Promise<MetadataKey[]> {
  return db().$queryRaw`
    SELECT key, count(*)::int AS jobs FROM (${pairsOf(NEWEST_JOBS)}) AS pair
    GROUP BY key ORDER BY jobs DESC, key LIMIT ${MOST_KEYS}`;
}

/** Values that hold `q`, in any letter case. The whole history is searched only if the newest jobs have none. */
export async function metadataValues({ key, q }: { key?: string; q?: string }): Promise<MetadataValue[]> {
  const isWanted = q ? hasText(q) : sql`true`;
  const valuesOf = (jobs: Prisma.Sql) => db().$queryRaw<MetadataValue[]>`
    SELECT key, value, jobs FROM (
      SELECT key, value, count(*)::int AS jobs FROM (${pairsOf(jobs)}) AS pair GROUP BY 1, 2 OFFSET 0) AS counted
    WHERE ${key === undefined ? sql`true` : sql`fold_case(key COLLATE "default") = fold_case(${key})`}
      AND fold_case(value COLLATE "default") LIKE fold_case(${likePattern(q ?? "")})
    ORDER BY fold_case(value COLLATE "default") = fold_case(${q ?? ""}) DESC, jobs DESC, value, key LIMIT ${MOST_VALUES}`;

  const recent = await valuesOf(sql`SELECT metadata FROM (${NEWEST_JOBS}) AS job WHERE ${isWanted}`);
  if (recent.length > 0 || !q || !(await hasTextIndex(q))) return recent;
  // In one query, the limit would tempt the planner to read every job in the hope of an early match.
  return valuesOf(sql`
    WITH found AS MATERIALIZED (SELECT metadata FROM jobs AS job WHERE ${isWanted})
    SELECT * FROM found LIMIT ${JOBS_READ}`);
}
