SELECT pg_advisory_xact_lock(hashtext('job_summaries'));
LOCK TABLE jobs IN SHARE MODE;

-- Which of a job's amounts are not null, as one bit for each.
CREATE FUNCTION job_known_amounts(cost_usd numeric, estimated_usd numeric, output_count int, compute_seconds numeric)
RETURNS int LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN (cost_usd IS NOT NULL)::int + 2 * (estimated_usd IS NOT NULL)::int + 4 * (output_count IS NOT NULL)::int
  + 8 * (compute_seconds IS NOT NULL)::int;

ALTER TABLE "job_changes"
  ADD COLUMN "known_amounts" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "estimated_usd" DECIMAL(30,10) NOT NULL DEFAULT 0,
  ADD COLUMN "output_count" BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN "compute_seconds" DECIMAL(30,6) NOT NULL DEFAULT 0;

ALTER TABLE "job_summaries"
  DROP CONSTRAINT "job_summaries_pkey",
  ADD COLUMN "known_amounts" INTEGER NOT NULL DEFAULT 0,
  ADD COLUMN "estimated_usd" DECIMAL(30,10) NOT NULL DEFAULT 0,
  ADD COLUMN "output_count" BIGINT NOT NULL DEFAULT 0,
  ADD COLUMN "compute_seconds" DECIMAL(30,6) NOT NULL DEFAULT 0;

-- Models are summed afresh from the jobs, less the changes that have yet to be folded in.
DELETE FROM job_summaries WHERE facet = 'model';
WITH quarter_hour_sums AS (
  SELECT date_bin('15 minutes', created_at, 'epoch') AS start, coalesce(model, '') AS value, source_id, outcome,
    job_known_amounts(cost_usd, estimated_usd, output_count, compute_seconds) AS known_amounts,
    count(*) AS jobs, count(cost_usd) AS costed, sum(cost_usd) AS cost_usd, sum(estimated_usd) AS estimated_usd,
    sum(output_count) AS output_count, sum(compute_seconds) AS compute_seconds
  FROM jobs WHERE NOT test GROUP BY 1, 2, 3, 4, 5
  UNION ALL
  SELECT start, coalesce(model, ''), source_id, outcome, 0, -jobs, -costed, -cost_usd, 0, 0, 0 FROM job_changes
)
INSERT INTO job_summaries (facet, minutes, start, value, source_id, outcome, known_amounts,
  jobs, costed, cost_usd, estimated_usd, output_count, compute_seconds)
SELECT 'model', minutes, date_bin(make_interval(mins => minutes), start, 'epoch'), value, source_id, outcome,
  known_amounts, sum(jobs), sum(costed), coalesce(sum(cost_usd), 0), coalesce(sum(estimated_usd), 0),
  coalesce(sum(output_count), 0), coalesce(sum(compute_seconds), 0)
FROM quarter_hour_sums, unnest(ARRAY[1440, 240, 60, 15]) AS minutes GROUP BY 2, 3, 4, 5, 6, 7 ORDER BY 2, 3;

-- The new key also stops an older release that is still running from folding changes without their new amounts.
ALTER TABLE "job_summaries"
  ADD CONSTRAINT "job_summaries_pkey" PRIMARY KEY ("facet","minutes","start","value","source_id","outcome","known_amounts");

-- Writers only append, once for each statement, so they never wait for one another here.
CREATE OR REPLACE FUNCTION count_changed_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'UPDATE' THEN
    IF NOT EXISTS (SELECT FROM new_jobs) THEN RETURN NULL; END IF;
    INSERT INTO job_changes (start, source_id, outcome, raw_event, model, error_group, degraded, has_duplicates,
      has_retries, known_amounts, jobs, costed, cost_usd, estimated_usd, output_count, compute_seconds)
    SELECT date_bin('15 minutes', created_at, 'epoch'), source_id, outcome, raw_event, model,
      job_error_group(error), degraded, duplicates > 0, retries > 0,
      job_known_amounts(cost_usd, estimated_usd, output_count, compute_seconds),
      sum(sign), sum(sign * (cost_usd IS NOT NULL)::int), coalesce(sum(sign * cost_usd), 0),
      coalesce(sum(sign * estimated_usd), 0), coalesce(sum(sign * output_count), 0), coalesce(sum(sign * compute_seconds), 0)
    FROM (SELECT 1 AS sign, * FROM new_jobs UNION ALL SELECT -1, * FROM old_jobs) AS changed
    WHERE NOT test GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10
    HAVING sum(sign) <> 0 OR sum(sign * cost_usd) <> 0 OR sum(sign * estimated_usd) <> 0
      OR sum(sign * output_count) <> 0 OR sum(sign * compute_seconds) <> 0;
  ELSE
    INSERT INTO job_changes (start, source_id, outcome, raw_event, model, error_group, degraded, has_duplicates,
      has_retries, known_amounts, jobs, costed, cost_usd, estimated_usd, output_count, compute_seconds)
    SELECT date_bin('15 minutes', created_at, 'epoch'), source_id, outcome, raw_event, model,
      job_error_group(error), degraded, duplicates > 0, retries > 0,
      job_known_amounts(cost_usd, estimated_usd, output_count, compute_seconds),
      sum(sign), sum(sign * (cost_usd IS NOT NULL)::int), coalesce(sum(sign * cost_usd), 0),
      coalesce(sum(sign * estimated_usd), 0), coalesce(sum(sign * output_count), 0), coalesce(sum(sign * compute_seconds), 0)
    FROM (SELECT CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END AS sign, * FROM changed_jobs) AS changed
    WHERE NOT test GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9, 10;
  END IF;
  RETURN NULL;
END $$;
