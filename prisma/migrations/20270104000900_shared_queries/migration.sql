-- Whether a destination with these filters takes an event. An empty filter lets everything through.
CREATE FUNCTION passes_filters(source_ids int[], outcomes text[], source_id int, outcome text) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (source_ids = '{}' OR source_id = ANY (source_ids)) AND (outcomes = '{}' OR outcome = ANY (outcomes))
$$;

-- Forwards that are waiting or dead, and so still need their event's content. Read it by job.
-- With a plain <>, the planner may read a destination's whole backlog for each job.
CREATE VIEW undelivered_forwards AS
SELECT forward.source_id, forward.job_id, forward.event_key FROM forwards AS forward
JOIN destinations AS destination ON destination.id = forward.destination_id AND destination.deleted_at IS NULL
WHERE forward.state IS DISTINCT FROM 'delivered';

-- Adds retry claims to their jobs, where the job exists. The two arrays name distinct jobs, pair by pair.
-- It waits for no lock, so a flood of rejections can neither block nor deadlock ingest. Whatever it skips
-- stays in retry_claims, which readers add in.
-- Rows are looked up and not joined: a plan made while a table was small would go on scanning all of it.
CREATE FUNCTION fold_retry_claims(source_ids int[], job_ids text[]) RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off SET jit = off AS $$
BEGIN
  WITH locked_claim AS (
    SELECT claim.ctid AS address FROM unnest(source_ids, job_ids) AS candidate (source_id, job_id)
    CROSS JOIN LATERAL (
      SELECT source_id, job_id FROM retry_claims
      WHERE (source_id, job_id) = (candidate.source_id, candidate.job_id) LIMIT 1
    ) AS claimed
    CROSS JOIN LATERAL (
      SELECT source_id, job_id FROM jobs
      WHERE (source_id, job_id) = (claimed.source_id, claimed.job_id) FOR UPDATE SKIP LOCKED
    ) AS job
    CROSS JOIN LATERAL (
      SELECT ctid FROM retry_claims
      WHERE (source_id, job_id) = (job.source_id, job.job_id) FOR UPDATE SKIP LOCKED
    ) AS claim
  ), removed_claim AS (
    DELETE FROM retry_claims WHERE ctid = ANY (ARRAY(SELECT address FROM locked_claim))
    RETURNING source_id, job_id, count
  )
  -- Each job exists and is locked, so this only ever updates.
  INSERT INTO jobs (source_id, job_id, created_at, updated_at, retries)
  SELECT source_id, job_id, now(), now(), count FROM removed_claim
  ON CONFLICT (source_id, job_id) DO UPDATE SET retries = jobs.retries + EXCLUDED.retries;
END $$;
