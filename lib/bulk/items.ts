import type { Queryable } from "@/lib/db/client";

/** For each result, so that a report on a million jobs is as quick as one on a thousand. */
const MAX_ITEMS = 1_000;

export interface BulkItem {
  sourceId: number;
  jobId: string;
  result: string;
  message?: string;
  redeliveryId?: number;
  destinationIds?: number[];
}

/** Keeps what a step did with its jobs, and returns its tallies. Call it in the transaction that then saves them. */
export async function keepItems(
  client: Queryable,
  runId: string,
  items: BulkItem[],
): Promise<Record<string, number>> {
  const tallies: Record<string, number> = {};
  const numbered = items.map((item) => {
    const nth = (tallies[item.result] ?? 0) + 1;
    tallies[item.result] = nth;
    return { ...item, nth };
  });
  await client.$executeRaw`
    INSERT INTO bulk_items (run_id, result, position, source_id, job_id, message, redelivery_id, destination_ids)
    SELECT run.id, result, earlier + nth, "sourceId", "jobId", message, "redeliveryId", "destinationIds"
    FROM bulk_runs AS run,
      json_to_recordset(${JSON.stringify(numbered)}::json) AS item (result text, nth int, "sourceId" int,
        "jobId" text, message text, "redeliveryId" bigint, "destinationIds" int[]),
      coalesce((run.tallies ->> result)::int, 0) AS earlier
    WHERE run.id = ${runId}::uuid AND earlier + nth <= ${MAX_ITEMS}`;
  return tallies;
}
