import { db } from "@/lib/db/client";
import { getBulkRun } from "./runs";
import type { BulkReport } from "./schemas";

const MAX_JOBS_NAMED = 100;
/** These need no second look, so the report only counts them. */
const SUCCESSES = [
  "arrived",
  "polled",
  "delivered",
  "kept",
  "already_kept",
  "nothing_to_copy",
  "opted_out",
  "erased",
  "already_erased",
];

type Group = BulkReport["results"][number] & { tallied: string[] };

/** Each item's present result. A job that went to several destinations, or has several files, has the worst of theirs. */
function followItems(runId: string): Promise<Group[]> {
  return db().$queryRaw<Group[]>`
    WITH followed AS (
      SELECT item.result AS tallied, position, slug, item.job_id,
        CASE item.result
          WHEN 'requested' THEN coalesce(replace(redelivery.state, 'requested', 'waiting'), 'gone_meanwhile')
          WHEN 'queued' THEN coalesce(sent.state, 'gone_meanwhile')
          WHEN 'copying' THEN coalesce(copied.state, 'gone_meanwhile')
          WHEN 'erasing' THEN erasure.state
          WHEN 'polled' THEN coalesce((SELECT 'unfinished' FROM jobs
            WHERE (source_id, job_id) = (item.source_id, item.job_id) AND outcome = 'pending'), 'polled')
          ELSE item.result END AS result,
        coalesce(item.message, redelivery.message, sent.message, copied.message, erasure.message) AS message
      FROM bulk_items AS item JOIN sources ON sources.id = item.source_id
      LEFT JOIN LATERAL (SELECT * FROM redelivery_states WHERE id = item.redelivery_id LIMIT 1) AS redelivery ON true
      LEFT JOIN LATERAL (
        SELECT seen.state, CASE WHEN seen.state = 'paused' THEN name || ' is paused.'
          WHEN seen.state IN ('dead', 'retrying') THEN concat_ws(': ', name, (SELECT error FROM forward_attempts
            WHERE (destination_id, forward_id, number) = (destination.id, forward.id, forward.attempts)))
          WHEN seen.state = 'behind_failures' THEN concat_ws(': ', name, last_error)
          END AS message
        FROM destinations AS destination, LATERAL (
          -- Adding 0 keeps the planner on the index by job, away from those that start with the destination.
          SELECT * FROM forwards
          WHERE (source_id, job_id) = (item.source_id, item.job_id) AND destination_id + 0 = destination.id
            AND resends > 0
          ORDER BY queued_at DESC FETCH FIRST ROW WITH TIES
        ) AS forward, LATERAL (
          SELECT CASE WHEN forward.state IN ('delivered', 'dead') THEN forward.state WHEN paused THEN 'paused'
            WHEN forward.state = 'retrying' THEN 'retrying'
            WHEN probe_at IS NOT NULL THEN 'behind_failures' ELSE 'waiting' END AS state
        ) AS seen
        WHERE destination.id = ANY (item.destination_ids) AND deleted_at IS NULL
        ORDER BY array_position('{dead,retrying,paused,behind_failures,waiting,delivered}', seen.state) LIMIT 1
      ) AS sent ON true
      LEFT JOIN LATERAL (
        SELECT replace(state, 'failed', 'lost') AS state, error AS message FROM files
        WHERE item.result = 'copying' AND (source_id, job_id) = (item.source_id, item.job_id) AND state <> 'removed'
        ORDER BY array_position('{failed,waiting,kept}', state) LIMIT 1
      ) AS copied ON true
      LEFT JOIN LATERAL (
        SELECT CASE WHEN is_held AND awaited_by IS NOT NULL THEN 'awaits_forward' WHEN is_held THEN 'finishing'
          WHEN has_files THEN 'files_in_store' ELSE 'erased' END AS state,
          CASE WHEN is_held THEN 'Not yet delivered to ' || awaited_by || '.' END AS message
        FROM (SELECT
          (SELECT erase FROM retention_holds WHERE (source_id, job_id) = (item.source_id, item.job_id)) AS is_held,
          (SELECT string_agg(DISTINCT name, ', ') FROM forwards JOIN destinations ON destinations.id = destination_id + 0
            WHERE (source_id, job_id) = (item.source_id, item.job_id)
              AND state IS DISTINCT FROM 'delivered' AND deleted_at IS NULL) AS awaited_by,
          (SELECT true FROM files WHERE (source_id, job_id) = (item.source_id, item.job_id)
            AND state = 'removed' AND kept_at IS NOT NULL LIMIT 1) AS has_files
          WHERE item.result = 'erasing' OFFSET 0) AS left_over
      ) AS erasure ON true
      WHERE run_id = ${runId}::uuid
    )
    SELECT result, count(*)::int, array_agg(tallied) AS tallied,
      to_json((array_agg(json_build_object('source', slug, 'jobId', job_id, 'message', message)
        ORDER BY position))[1:${MAX_JOBS_NAMED}::int]) AS jobs
    FROM followed GROUP BY result ORDER BY result`;
}

/** A run ends when it has asked or queued. This says what has come of that since. */
export async function reportOn(runId: string): Promise<BulkReport> {
  // Read first, so that a step in between leaves nothing tallied without its item.
  const { tallies } = await getBulkRun(runId);
  const results = new Map<string, BulkReport["results"][number]>();
  const rest = new Map(Object.entries(tallies));
  for (const { result, count, jobs, tallied } of await followItems(runId)) {
    results.set(result, { result, count, jobs: SUCCESSES.includes(result) ? [] : jobs });
    for (const name of tallied) rest.set(name, (rest.get(name) ?? 0) - 1);
  }
  for (const [result, count] of rest) {
    const known = results.get(result) ?? { result, count: 0, jobs: [] };
    if (count > 0) results.set(result, { ...known, count: known.count + count });
  }
  return { results: [...results.values()] };
}
