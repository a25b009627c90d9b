import { db } from "@/lib/db/client";
import { requireSource } from "@/lib/sources/cache";
import { usageQuery } from "@/lib/usage/schemas";
import { query } from "../support/postgres";
import type { ListedPrice } from "./recomputation";

export interface StoredJob {
  at: string | number;
  source?: string;
  outcome?: string;
  model?: string | null;
  cost?: string | null;
  estimate?: string | null;
  outputs?: number | null;
  compute?: string | null;
  durationMs?: number | null;
  metadata?: object | null;
  error?: { message: string; category?: string } | null;
  test?: boolean;
}

/** Writes the rows themselves, since ingest cannot make a job in the past. They are named by their place. */
export async function storeJobs(databaseUrl: string, jobs: StoredJob[], prefix = "job_"): Promise<void> {
  const rows = jobs.map((job, place) => ({
    source: "sume",
    outcome: "completed",
    test: false,
    ...job,
    id: prefix + place,
    at: new Date(job.at),
  }));
  await query(
    databaseUrl,
    `INSERT INTO jobs (source_id, job_id, created_at, updated_at, outcome, model, cost_usd, estimated_usd, output_count,
       compute_seconds, submitted_at, ended_at, metadata, error, test)
     SELECT sources.id, job.id, at, at, outcome, model, cost, estimate, outputs, compute,
       at - "durationMs" * interval '1 ms', at, metadata, error, test
     FROM json_to_recordset($1) AS job (id text, source text, at timestamptz, outcome text, model text, cost numeric,
       estimate numeric, outputs int, compute numeric, "durationMs" int, metadata jsonb, error jsonb, test boolean)
     JOIN sources ON slug = job.source`,
    [JSON.stringify(rows)],
  );
}

export async function storePrices(prices: ListedPrice[]): Promise<void> {
  for (const { source, from, ...price } of prices) {
    const sourceId = source ? (await requireSource(source)).id : null;
    await db().price.create({ data: { ...price, sourceId, startsAt: from ? new Date(from) : null } });
  }
}

export function parseUsage(input: object) {
  const { format, bom, ...parsed } = usageQuery.parse(input);
  return parsed;
}

/** Folds the models and errors of a database that has the first release's schema. */
export const foldAsReleased = (databaseUrl: string) =>
  query(
    databaseUrl,
    `WITH taken AS (DELETE FROM job_changes RETURNING *)
     INSERT INTO job_summaries
     SELECT facet, minutes, date_bin(make_interval(mins => minutes), start, 'epoch'), value, source_id, outcome,
       sum(jobs), sum(costed), sum(cost_usd)
     FROM taken, unnest(ARRAY[1440, 240, 60, 15]) AS minutes,
       LATERAL (VALUES ('model', coalesce(model, '')), ('error', error_group)) AS facets (facet, value)
     WHERE value IS NOT NULL GROUP BY 1, 2, 3, 4, 5, 6`,
  );
