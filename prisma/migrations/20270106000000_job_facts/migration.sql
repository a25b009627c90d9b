-- The URLs of the sources that exist may hold something private.
ALTER TABLE "sources" ADD COLUMN "url_metadata" BOOLEAN NOT NULL DEFAULT false;
ALTER TABLE "sources" ALTER COLUMN "url_metadata" SET DEFAULT true;

ALTER TABLE "deliveries" ADD COLUMN "query" TEXT;

ALTER TABLE "jobs" DROP COLUMN "search_text";
DROP FUNCTION job_search_text;

-- pg_trgm splits at punctuation, so it would look up "order-1" as "order" and any word that starts with 1. It takes
-- capitals for letters, and a folded text has none of its own, so they can stand for the marks that join words.
CREATE FUNCTION search_form(text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN replace(replace(replace(replace(replace(fold_case($1), ' ', 'Q'), '-', 'Z'), '_', 'X'), '.', 'J'), '/', 'V');

CREATE FUNCTION job_search_text(job_id text, model text, error jsonb, metadata jsonb, prompt text) RETURNS text
LANGUAGE sql IMMUTABLE PARALLEL SAFE RETURN search_form(job_id
  || coalesce(E'\n' || model, '')
  || coalesce(E'\n' || (error ->> 'message'), '')
  || coalesce(E'\n' || (error ->> 'code'), '')
  || coalesce(metadata_values(metadata), '')
  || coalesce(E'\n' || prompt, ''));

-- Null if either time is unknown, or if they are in the wrong order.
CREATE FUNCTION seconds_between(since timestamptz, until timestamptz) RETURNS float8
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN until >= since THEN round(date_part('epoch', until - since) * 1000) / 1000 END;

-- One statement, so that the table is written anew only once. Two columns are generated just to fill them in.
ALTER TABLE "jobs"
  ADD COLUMN "prompt" TEXT,
  ADD COLUMN "url_metadata" JSONB GENERATED ALWAYS AS (
    CASE WHEN via = 'webhook' OR duplicates > 0 THEN '{}'::jsonb END) STORED,
  ADD COLUMN "estimated_usd" DECIMAL(20,10),
  ADD COLUMN "output_count" INTEGER GENERATED ALWAYS AS (
    nullif(jsonb_array_length(jsonb_path_query_array(outputs, '$[*] ? (!exists(@.role))')), 0)) STORED,
  ADD COLUMN "compute_seconds" DECIMAL(16,6),
  ADD COLUMN "revision" INTEGER NOT NULL DEFAULT 1,
  ADD COLUMN "expected_at" TIMESTAMPTZ(3),
  ADD COLUMN "submitted_at" TIMESTAMPTZ(3),
  ADD COLUMN "started_at" TIMESTAMPTZ(3),
  ADD COLUMN "ended_at" TIMESTAMPTZ(3),
  ADD COLUMN "outcome_arrived_at" TIMESTAMPTZ(3),
  -- A poll can come long after the end, so only a webhook's arrival may stand in for it.
  ADD COLUMN "duration_seconds" DOUBLE PRECISION GENERATED ALWAYS AS (CASE WHEN outcome <> 'pending' THEN coalesce(
    seconds_between(coalesce(submitted_at, expected_at), coalesce(ended_at, occurred_at)),
    seconds_between(coalesce(submitted_at, expected_at), CASE WHEN via = 'webhook' THEN outcome_arrived_at END)) END) STORED,
  ADD COLUMN "search_text" TEXT COLLATE "default"
    GENERATED ALWAYS AS (job_search_text(job_id, model, error, metadata, prompt)) STORED;

ALTER TABLE "jobs" ALTER COLUMN "url_metadata" DROP EXPRESSION, ALTER COLUMN "output_count" DROP EXPRESSION;

-- Whoever fills the pending list must merge it, so it is large enough for background work to get there first.
CREATE INDEX "jobs_search_idx" ON "jobs" USING GIN ("search_text" gin_trgm_ops) WITH (gin_pending_list_limit = 65536);

CREATE INDEX "jobs_prompt_idx" ON "jobs"("created_at", "seq") WHERE (prompt IS NOT NULL);

CREATE INDEX "jobs_error_category_idx"
  ON "jobs"(coalesce("error" ->> 'category', 'unknown'), "source_id", "outcome", "created_at", "seq") WHERE "error" IS NOT NULL;

ALTER TABLE alerts DROP CONSTRAINT alerts_kind_check, ADD CHECK (kind = ANY ('{
  source_rejecting, source_silent, destination_failing, jobs_overdue, jobs_missed, disk_low, files_at_risk,
  model_failing, spend_over_limit}')) NOT VALID;
