import { db, Prisma } from "@/lib/db/client";
import { MODEL } from "./conditions";
import type { FilterValues } from "./schemas";

const MAX_VALUES = 1000;

/** Hops through the column's index from each value to the next, so the number of jobs does not matter. */
async function distinctValues(column: Prisma.Sql): Promise<string[]> {
  const rows = await db().$queryRaw<{ value: string }[]>`
    WITH RECURSIVE distinct_values (value) AS (
      SELECT ''::text COLLATE "C"
      UNION ALL
      SELECT (SELECT ${column} FROM jobs AS job WHERE ${column} > distinct_values.value ORDER BY 1 LIMIT 1)
      FROM distinct_values WHERE value IS NOT NULL
    )
    SELECT value FROM distinct_values WHERE value > '' LIMIT ${MAX_VALUES}`;
  return rows.map((row) => row.value);
}

export async function filterValues(): Promise<FilterValues> {
  const [models, rawEvents] = await Promise.all([
    distinctValues(MODEL),
    distinctValues(Prisma.sql`job.raw_event`),
  ]);
  return { models, rawEvents };
}
