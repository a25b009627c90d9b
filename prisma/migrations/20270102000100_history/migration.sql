CREATE EXTENSION IF NOT EXISTS pg_trgm;

-- What the search box looks in. Ids sort bytewise, and that collation would fold only ASCII letters.
CREATE FUNCTION job_search_text(job_id text, model text, error jsonb, metadata jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT lower((job_id
    || coalesce(E'\n' || model, '')
    || coalesce(E'\n' || (error ->> 'message'), '')
    || coalesce(E'\n' || (error ->> 'code'), '')
    || coalesce(E'\n' || jsonb_path_query_array(metadata, '$.*')::text, '')) COLLATE "default")
$$;

-- Stored, because every candidate that the index finds has to be checked against it.
ALTER TABLE "jobs" ADD COLUMN "search_text" TEXT COLLATE "default"
  GENERATED ALWAYS AS (job_search_text(job_id, model, error, metadata)) STORED;

-- An error's message without the ids in it, so that one fault counts as one.
CREATE FUNCTION job_error_group(error jsonb) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT btrim(left(regexp_replace(left(error ->> 'message', 300) COLLATE "C", '[\w-]*\d[\w-]{4,}', '*', 'g'), 200), E' \t\r\n')
$$;

CREATE INDEX "jobs_created_at_seq_idx" ON "jobs"("created_at", "seq");

-- The rest end alike, so that any of them can be read as one ordered lane for each source and outcome.
CREATE INDEX "jobs_outcome_idx" ON "jobs"("source_id", "outcome", "created_at", "seq");
CREATE INDEX "jobs_raw_event_idx" ON "jobs"("raw_event", "source_id", "outcome", "created_at", "seq");
CREATE INDEX "jobs_model_idx" ON "jobs"(coalesce("model", ''), "source_id", "outcome", "created_at", "seq");
CREATE INDEX "jobs_cost_idx" ON "jobs"(num_nulls("cost_usd"), "source_id", "outcome", "created_at", "seq");
CREATE INDEX "jobs_error_idx" ON "jobs"(job_error_group("error"), "source_id", "outcome", "created_at", "seq") WHERE "error" IS NOT NULL;
CREATE INDEX "jobs_degraded_idx" ON "jobs"("source_id", "outcome", "created_at", "seq") WHERE (degraded);
CREATE INDEX "jobs_overflow_idx" ON "jobs"("source_id", "outcome", "created_at", "seq") WHERE (overflow);
CREATE INDEX "jobs_conflicting_idx" ON "jobs"("source_id", "outcome", "created_at", "seq") WHERE (conflicting);
CREATE INDEX "jobs_test_idx" ON "jobs"("source_id", "outcome", "created_at", "seq") WHERE (test);
CREATE INDEX "jobs_duplicates_idx" ON "jobs"("source_id", "outcome", "created_at", "seq") WHERE (duplicates > 0);
CREATE INDEX "jobs_retries_idx" ON "jobs"("source_id", "outcome", "created_at", "seq") WHERE (retries > 0);


CREATE INDEX "jobs_metadata_idx" ON "jobs" USING GIN ("metadata" jsonb_path_ops) WHERE (metadata IS NOT NULL);

-- Whoever fills the pending list must merge it, so it is large enough for a sweep to get there before ingest does.
CREATE INDEX "jobs_search_idx" ON "jobs"
  USING GIN ("search_text" gin_trgm_ops)
  WITH (gin_pending_list_limit = 65536);

CREATE TABLE "job_summaries" (
    "facet" TEXT COLLATE "C" NOT NULL,
    "minutes" INTEGER NOT NULL,
    "start" TIMESTAMPTZ(3) NOT NULL,
    "value" TEXT COLLATE "C" NOT NULL,
    "source_id" INTEGER NOT NULL,
    "outcome" TEXT COLLATE "C" NOT NULL,
    "jobs" INTEGER NOT NULL,
    "costed" INTEGER NOT NULL,
    "cost_usd" DECIMAL(30,10) NOT NULL,

    CONSTRAINT "job_summaries_pkey" PRIMARY KEY ("facet","minutes","start","value","source_id","outcome")
);

CREATE TABLE "job_changes" (
    "id" BIGSERIAL NOT NULL,
    "start" TIMESTAMPTZ(3) NOT NULL,
    "source_id" INTEGER NOT NULL,
    "outcome" TEXT COLLATE "C" NOT NULL,
    "raw_event" TEXT COLLATE "C",
    "model" TEXT COLLATE "C",
    "error_group" TEXT COLLATE "C",
    "degraded" BOOLEAN NOT NULL,
    "has_duplicates" BOOLEAN NOT NULL,
    "has_retries" BOOLEAN NOT NULL,
    "jobs" INTEGER NOT NULL,
    "costed" INTEGER NOT NULL,
    "cost_usd" DECIMAL(30,10) NOT NULL,

    CONSTRAINT "job_changes_pkey" PRIMARY KEY ("id")
);

-- Writers only append, once for each statement, so they never wait for one another here.
CREATE FUNCTION count_changed_jobs() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF TG_OP = 'UPDATE' THEN
    IF NOT EXISTS (SELECT FROM new_jobs) THEN RETURN NULL; END IF;
    INSERT INTO job_changes (start, source_id, outcome, raw_event, model, error_group, degraded,
      has_duplicates, has_retries, jobs, costed, cost_usd)
    SELECT date_bin('15 minutes', created_at, 'epoch'), source_id, outcome, raw_event, model,
      job_error_group(error), degraded, duplicates > 0, retries > 0,
      sum(sign), sum(sign * (cost_usd IS NOT NULL)::int), coalesce(sum(sign * cost_usd), 0)
    FROM (SELECT 1 AS sign, * FROM new_jobs UNION ALL SELECT -1, * FROM old_jobs) AS changed
    WHERE NOT test GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9
    HAVING sum(sign) <> 0 OR sum(sign * (cost_usd IS NOT NULL)::int) <> 0 OR sum(sign * cost_usd) <> 0;
  ELSE
    INSERT INTO job_changes (start, source_id, outcome, raw_event, model, error_group, degraded,
      has_duplicates, has_retries, jobs, costed, cost_usd)
    SELECT date_bin('15 minutes', created_at, 'epoch'), source_id, outcome, raw_event, model,
      job_error_group(error), degraded, duplicates > 0, retries > 0,
      sum(sign), sum(sign * (cost_usd IS NOT NULL)::int), coalesce(sum(sign * cost_usd), 0)
    FROM (SELECT CASE TG_OP WHEN 'INSERT' THEN 1 ELSE -1 END AS sign, * FROM changed_jobs) AS changed
    WHERE NOT test GROUP BY 1, 2, 3, 4, 5, 6, 7, 8, 9;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER count_inserted AFTER INSERT ON jobs REFERENCING NEW TABLE AS changed_jobs
  FOR EACH STATEMENT EXECUTE FUNCTION count_changed_jobs();
CREATE TRIGGER count_updated AFTER UPDATE ON jobs REFERENCING OLD TABLE AS old_jobs NEW TABLE AS new_jobs
  FOR EACH STATEMENT EXECUTE FUNCTION count_changed_jobs();
CREATE TRIGGER count_deleted AFTER DELETE ON jobs REFERENCING OLD TABLE AS changed_jobs
  FOR EACH STATEMENT EXECUTE FUNCTION count_changed_jobs();
