import { defineRoutine } from "@/lib/db/routine";
import { UNKNOWN_SOURCE_ID } from "@/lib/sources/source";
import { MAX_RETRY_CLAIMS } from "./limits";

/** The lowest rank is evicted first, and within a rank the oldest. */
export const EVICTION_RANK = { unrecoverable: 0, repeat: 1, signed: 2, correctlySigned: 3 } as const;

/** Stores rejected deliveries, counts them as their jobs' retries, and evicts what is over the budget. */
export const rejectionStatement = defineRoutine<never>({
  name: "store_rejections",
  parameters: "rejections json, bytes bytea, max_count int, max_bytes bigint",
  returns: "unused int",
  body: `
    DECLARE
      excess record;
      claimed_sources int[];
      claimed_jobs text[];
      oldest_claim bigint;
    BEGIN
      -- One writer at a time keeps the totals exact. Authentic deliveries never take this lock.
      PERFORM pg_advisory_xact_lock(hashtext('landfall.rejection_budget'));

      WITH new_delivery AS (
        INSERT INTO deliveries (id, source_id, received_at, verdict, reason, sent_to, job_id, raw_event, query,
          headers, body, body_size, test, eviction_rank, body_hash, budgeted_bytes)
        SELECT id, source_id, received_at, 'rejected', reason, sent_to, job_id, raw_event, query,
          convert_from(substring(bytes FROM headers_at FOR body_at - headers_at), 'UTF8'),
          substring(bytes FROM body_at FOR body_length), body_size, test,
          CASE WHEN is_repeat THEN ${EVICTION_RANK.repeat} ELSE rank END,
          CASE WHEN NOT is_repeat THEN decode(body_hash, 'base64') END, budgeted_bytes
        FROM json_to_recordset(rejections) AS rejection (
          id uuid, source_id int, received_at timestamptz, reason text, sent_to text, job_id text, raw_event text,
          query text, headers_at int, body_at int, body_length int, body_size int, test boolean,
          rank smallint, body_hash text, budgeted_bytes int
        ), LATERAL (
          SELECT coalesce(bool_or(earlier.eviction_rank >= rejection.rank), false) AS is_repeat
          FROM deliveries AS earlier
          WHERE earlier.source_id = rejection.source_id AND earlier.body_hash = decode(rejection.body_hash, 'base64')
        ) AS same_body
        RETURNING source_id, reason, budgeted_bytes
      )
      INSERT INTO rejection_groups AS total (source_id, reason, count, bytes)
      SELECT source_id, reason, count(*), sum(budgeted_bytes) FROM new_delivery GROUP BY 1, 2
      ON CONFLICT (source_id, reason) DO UPDATE
      SET count = total.count + EXCLUDED.count, bytes = total.bytes + EXCLUDED.bytes;

      -- One that names an erased job is left to the erasure, which can tell whether it is that job's.
      INSERT INTO retention_holds (source_id, job_id, erase)
      SELECT DISTINCT erased.source_id, erased.job_id, true
      FROM json_to_recordset(rejections) AS rejection (job_id text COLLATE "C"), LATERAL (
        SELECT source_id, job_id FROM jobs WHERE job_id = rejection.job_id AND erased_at IS NOT NULL OFFSET 0
      ) AS erased ORDER BY 1, 2
      ON CONFLICT (source_id, job_id) DO UPDATE SET erase = true, check_at = clock_timestamp();

      WITH new_claim AS (
        INSERT INTO retry_claims AS claim (source_id, job_id, count)
        SELECT source_id, job_id, count(*)
        FROM json_to_recordset(rejections) AS rejection (source_id int, job_id text COLLATE "C")
        WHERE job_id IS NOT NULL AND source_id <> ${UNKNOWN_SOURCE_ID} GROUP BY 1, 2
        ON CONFLICT (source_id, job_id) DO UPDATE SET count = claim.count + EXCLUDED.count, seq = EXCLUDED.seq
        RETURNING source_id, job_id
      )
      SELECT array_agg(source_id), array_agg(job_id) INTO claimed_sources, claimed_jobs FROM new_claim;
      PERFORM fold_retry_claims(claimed_sources, claimed_jobs);
      oldest_claim := (SELECT seq FROM retry_claims ORDER BY seq DESC LIMIT 1) - ${MAX_RETRY_CLAIMS};
      DELETE FROM retry_claims WHERE seq <= oldest_claim;

      FOR excess IN
        SELECT source_id, sum(total.count) - max_count AS count, sum(total.bytes) - max_bytes AS bytes
        FROM rejection_groups AS total GROUP BY 1 HAVING sum(total.count) > max_count OR sum(total.bytes) > max_bytes
      LOOP
        DECLARE
          candidate record;
          evicted_ids uuid[] := '{}';
        BEGIN
          FOR candidate IN
            SELECT id, budgeted_bytes FROM deliveries
            WHERE source_id = excess.source_id AND eviction_rank IS NOT NULL
            ORDER BY eviction_rank, id FOR UPDATE SKIP LOCKED
          LOOP
            evicted_ids := evicted_ids || candidate.id;
            excess.bytes := excess.bytes - candidate.budgeted_bytes;
            EXIT WHEN cardinality(evicted_ids) >= excess.count AND excess.bytes <= 0;
          END LOOP;
          WITH evicted_delivery AS (DELETE FROM deliveries WHERE id = ANY (evicted_ids) RETURNING reason)
          UPDATE rejection_groups AS total SET evicted = total.evicted + gone.count
          FROM (SELECT reason, count(*) FROM evicted_delivery GROUP BY 1) AS gone
          WHERE (total.source_id, total.reason) = (excess.source_id, gone.reason);
        END;
      END LOOP;
    END;`,
});
