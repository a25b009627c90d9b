import { defineRoutine } from "@/lib/db/routine";
import { UNKNOWN_SOURCE_ID } from "@/lib/sources/source";
import { PACKED_BODY, PACKED_COLUMNS, PACKED_HEADERS } from "./delivery";
import { MAX_RETRY_CLAIMS } from "./limits";
import { foldRetryClaims } from "./retry-claims";

/** The lowest rank is evicted first, and within a rank the oldest. */
export const EVICTION_RANK = { unrecoverable: 0, repeat: 1, signed: 2, correctlySigned: 3 } as const;

const INPUT = `json_to_recordset(rejections) AS input (
  ${PACKED_COLUMNS}, source_id int, received_at timestamptz, reason text COLLATE "C", job_id text COLLATE "C",
  raw_event text, test boolean, rank smallint, body_hash text, budgeted_bytes int)`;

const CLAIMED_JOBS = `SELECT source_id, job_id, count(*) FROM ${INPUT} 
  WHERE job_id IS NOT NULL AND source_id <> ${UNKNOWN_SOURCE_ID} GROUP BY 1, 2`;

/** Stores rejected deliveries, counts them as their jobs' retries, and evicts what is over the budget. */
export const rejectionStatement = defineRoutine<never>({
  name: "store_rejections",
  parameters: "rejections json, bytes bytea, max_count int, max_bytes bigint",
  returns: "unused int",
  body: `
    DECLARE
      excess record;
      oldest_claim bigint;
    BEGIN
      -- One writer at a time keeps the totals exact. Authentic deliveries never take this lock.
      PERFORM pg_advisory_xact_lock(hashtext('landfall.rejection_budget'));

      WITH stored AS (
        INSERT INTO deliveries (id, source_id, received_at, verdict, reason, sent_to, job_id, raw_event,
          headers, body, body_size, test, eviction_rank, body_hash, budgeted_bytes)
        SELECT id, source_id, received_at, 'rejected', reason, sent_to, job_id, raw_event,
          ${PACKED_HEADERS}, ${PACKED_BODY}, body_size, test,
          CASE WHEN is_repeat THEN ${EVICTION_RANK.repeat} ELSE rank END,
          CASE WHEN NOT is_repeat THEN decode(body_hash, 'base64') END, budgeted_bytes
        FROM ${INPUT}, LATERAL (
          SELECT coalesce(bool_or(held.eviction_rank >= input.rank), false) AS is_repeat FROM deliveries AS held
          WHERE held.source_id = input.source_id AND held.body_hash = decode(input.body_hash, 'base64')
        ) AS earlier
        RETURNING source_id, reason, budgeted_bytes
      )
      INSERT INTO rejection_groups AS held (source_id, reason, count, bytes)
      SELECT source_id, reason, count(*), sum(budgeted_bytes) FROM stored GROUP BY 1, 2
      ON CONFLICT (source_id, reason) DO UPDATE
      SET count = held.count + EXCLUDED.count, bytes = held.bytes + EXCLUDED.bytes;

      -- One that names an erased job is left to the erasure, which can tell whether it is that job's.
      INSERT INTO retention_holds (source_id, job_id, erase)
      SELECT DISTINCT erased.source_id, erased.job_id, true FROM ${INPUT}, LATERAL (
        SELECT source_id, job_id FROM jobs WHERE job_id = input.job_id AND erased_at IS NOT NULL OFFSET 0
      ) AS erased ORDER BY 1, 2
      ON CONFLICT (source_id, job_id) DO UPDATE SET erase = true, check_at = clock_timestamp();

      INSERT INTO retry_claims AS claim (source_id, job_id, count) ${CLAIMED_JOBS}
      ON CONFLICT (source_id, job_id) DO UPDATE SET count = claim.count + EXCLUDED.count, seq = EXCLUDED.seq;
      ${foldRetryClaims(CLAIMED_JOBS)};
      oldest_claim := (SELECT seq FROM retry_claims ORDER BY seq DESC LIMIT 1) - ${MAX_RETRY_CLAIMS};
      DELETE FROM retry_claims WHERE seq <= oldest_claim;

      FOR excess IN
        SELECT source_id, sum(held.count) - max_count AS count, sum(held.bytes) - max_bytes AS bytes
        FROM rejection_groups AS held GROUP BY 1 HAVING sum(held.count) > max_count OR sum(held.bytes) > max_bytes
      LOOP
        DECLARE
          candidate record;
          doomed uuid[] := '{}';
        BEGIN
          FOR candidate IN
            SELECT id, budgeted_bytes FROM deliveries
            WHERE source_id = excess.source_id AND eviction_rank IS NOT NULL
            ORDER BY eviction_rank, id FOR UPDATE SKIP LOCKED
          LOOP
            doomed := doomed || candidate.id;
            excess.bytes := excess.bytes - candidate.budgeted_bytes;
            EXIT WHEN cardinality(doomed) >= excess.count AND excess.bytes <= 0;
          END LOOP;
          WITH evicted AS (DELETE FROM deliveries WHERE id = ANY (doomed) RETURNING reason)
          UPDATE rejection_groups AS held SET evicted = held.evicted + gone.count
          FROM (SELECT reason, count(*) FROM evicted GROUP BY 1) AS gone
          WHERE (held.source_id, held.reason) = (excess.source_id, gone.reason);
        END;
      END LOOP;
    END;`,
});
