ALTER TABLE "alerts" ADD COLUMN "subject_name" TEXT NOT NULL DEFAULT '';

DROP INDEX "alerts_kind_subject_id_key", "alerts_announced_key";
CREATE UNIQUE INDEX "alerts_open_key" ON "alerts"("kind", "subject_id", "subject_name") WHERE (cleared_at IS NULL);
CREATE UNIQUE INDEX "alerts_announced_key" ON "alerts"("kind", "subject_id", "subject_name") WHERE (announced);

CREATE TABLE "ending_changes" (
    "id" BIGSERIAL NOT NULL,
    "noted_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "start" TIMESTAMPTZ(3),
    "source_id" INTEGER NOT NULL,
    "model" TEXT COLLATE "C" NOT NULL,
    "error_category" TEXT COLLATE "C" NOT NULL,
    "up_to_seconds" DOUBLE PRECISION NOT NULL,
    "completed" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "canceled" INTEGER NOT NULL,
    "seconds" DECIMAL(30,3) NOT NULL,
    "cost_usd" DECIMAL(30,10) NOT NULL,

    CONSTRAINT "ending_changes_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "recent_endings" (
    "start" TIMESTAMPTZ(3) NOT NULL,
    "source_id" INTEGER NOT NULL,
    "model" TEXT COLLATE "C" NOT NULL,
    "error_category" TEXT COLLATE "C" NOT NULL,
    "up_to_seconds" DOUBLE PRECISION NOT NULL,
    "completed" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "seconds" DECIMAL(30,3) NOT NULL,

    CONSTRAINT "recent_endings_pkey" PRIMARY KEY ("start","source_id","model","error_category","up_to_seconds")
);

CREATE TABLE "usual_endings" (
    "start" TIMESTAMPTZ(3) NOT NULL,
    "source_id" INTEGER NOT NULL,
    "model" TEXT COLLATE "C" NOT NULL,
    "error_category" TEXT COLLATE "C" NOT NULL,
    "up_to_seconds" DOUBLE PRECISION NOT NULL,
    "completed" INTEGER NOT NULL,
    "failed" INTEGER NOT NULL,
    "seconds" DECIMAL(30,3) NOT NULL,

    CONSTRAINT "usual_endings_pkey" PRIMARY KEY ("start","source_id","model","error_category","up_to_seconds")
);

CREATE TABLE "model_counters" (
    "source_id" INTEGER NOT NULL,
    "model" TEXT COLLATE "C" NOT NULL,
    "name" TEXT COLLATE "C" NOT NULL,
    "net" DECIMAL(40,10) NOT NULL,
    "peak" DECIMAL(40,10) NOT NULL,
    "changed_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "model_counters_pkey" PRIMARY KEY ("source_id","model","name")
);

-- What a job adds to its model's figures. Postgres inlines this, so there is no call for each row.
CREATE FUNCTION job_ending(job jobs) RETURNS TABLE (start timestamptz, source_id int, model text, error_category text,
  up_to_seconds float8, completed int, failed int, canceled int, seconds numeric, cost_usd numeric)
LANGUAGE sql STABLE AS $$
  SELECT
    date_bin('5 seconds', CASE
      -- A webhook is sent as its job ends, so our own clock is the better one, unless the webhook is plainly late.
      WHEN job.via = 'webhook' AND (stated_end < arrival - interval '15 minutes') IS NOT TRUE THEN arrival
      -- A poll that states no time may have found a job of any age.
      WHEN stated_end IS NOT NULL THEN least(stated_end, arrival) END, 'epoch'),
    job.source_id,
    coalesce(job.model, ''),
    CASE WHEN job.outcome = 'failed' THEN coalesce(job.error ->> 'category', 'unknown') ELSE '' END,
    -- Eight steps to each doubling. The small term keeps a rounding error from lifting a power of two by a step.
    CASE WHEN duration IS NULL THEN 0 ELSE 2 ^ (ceil(8 * ln(greatest(duration, 0.01)) / ln(2::float8) - 1e-9) / 8) END,
    (job.outcome = 'completed')::int, (job.outcome = 'failed')::int, (job.outcome = 'canceled')::int,
    coalesce(duration::numeric, 0),
    coalesce(job.cost_usd, 0)
  FROM (SELECT
    coalesce(job.outcome_arrived_at, job.created_at) AS arrival,
    coalesce(job.ended_at, job.occurred_at) AS stated_end,
    -- Failures are often quick, and would hide that a model is slow.
    CASE WHEN job.outcome = 'completed' THEN job.duration_seconds END AS duration) AS facts
  -- Filling in an old job's details is no news about its model.
  WHERE job.outcome <> 'pending' AND NOT job.test AND arrival > now() - interval '8 days'
$$;

-- Writers only append, as for job_changes. Removing a job does not undo its ending, so deletions are not noted.
CREATE FUNCTION note_endings() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF NOT EXISTS (SELECT FROM new_jobs) THEN RETURN NULL; END IF;
  IF TG_OP = 'INSERT' THEN
    INSERT INTO ending_changes (start, source_id, model, error_category, up_to_seconds,
      completed, failed, canceled, seconds, cost_usd)
    SELECT start, source_id, model, error_category, up_to_seconds,
      sum(completed), sum(failed), sum(canceled), sum(seconds), sum(cost_usd)
    FROM (SELECT ending.* FROM new_jobs AS job, job_ending(job) AS ending) AS added GROUP BY 1, 2, 3, 4, 5;
  ELSE
    INSERT INTO ending_changes (start, source_id, model, error_category, up_to_seconds,
      completed, failed, canceled, seconds, cost_usd)
    SELECT start, source_id, model, error_category, up_to_seconds,
      sum(sign * completed), sum(sign * failed), sum(sign * canceled), sum(sign * seconds), sum(sign * cost_usd)
    FROM (
      SELECT 1 AS sign, ending.* FROM new_jobs AS job, job_ending(job) AS ending
      UNION ALL SELECT -1, ending.* FROM old_jobs AS job, job_ending(job) AS ending
    ) AS changed
    GROUP BY 1, 2, 3, 4, 5
    HAVING (sum(sign * completed), sum(sign * failed), sum(sign * canceled), sum(sign * seconds), sum(sign * cost_usd))
      <> (0, 0, 0, 0, 0);
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER note_inserted_endings AFTER INSERT ON jobs REFERENCING NEW TABLE AS new_jobs
  FOR EACH STATEMENT EXECUTE FUNCTION note_endings();
CREATE TRIGGER note_updated_endings AFTER UPDATE ON jobs REFERENCING OLD TABLE AS old_jobs NEW TABLE AS new_jobs
  FOR EACH STATEMENT EXECUTE FUNCTION note_endings();

-- The past week, so that models have their usual figures from the start.
INSERT INTO ending_changes (start, source_id, model, error_category, up_to_seconds,
  completed, failed, canceled, seconds, cost_usd)
SELECT start, source_id, model, error_category, up_to_seconds,
  sum(completed), sum(failed), sum(canceled), sum(seconds), sum(cost_usd)
FROM (SELECT ending.* FROM jobs AS job, job_ending(job) AS ending) AS stored GROUP BY 1, 2, 3, 4, 5;
