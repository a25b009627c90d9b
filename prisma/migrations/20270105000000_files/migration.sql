ALTER TABLE "sources" ADD COLUMN "copy_files" BOOLEAN NOT NULL DEFAULT true;
ALTER TABLE "retention" ADD COLUMN "file_days" INTEGER;
ALTER TABLE "installation" ADD COLUMN "store_uid" TEXT;

ALTER TABLE alerts DROP CONSTRAINT alerts_kind_check, ADD CHECK (kind = ANY ('{
  source_rejecting, source_silent, destination_failing, jobs_overdue, jobs_missed, disk_low, files_at_risk}')) NOT VALID;

CREATE TABLE "files" (
    "id" UUID NOT NULL,
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "job_created_at" TIMESTAMPTZ(3) NOT NULL,
    "job_seq" BIGINT NOT NULL,
    "event_key" TEXT COLLATE "C",
    "position" INTEGER,
    "output" JSONB,
    "inline" BYTEA,
    "key" TEXT NOT NULL,
    "secret" TEXT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'waiting' CHECK (state = ANY ('{waiting, kept, failed, removed}')),
    "queued_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deadline" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3),
    "failures" INTEGER NOT NULL DEFAULT 0,
    "dead_ends" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "kept_at" TIMESTAMPTZ(3),
    "sha256" TEXT,
    "bytes" BIGINT,
    "content_type" TEXT,

    CONSTRAINT "files_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "files_job_idx" ON "files"("source_id", "job_id", "position");
CREATE INDEX "files_untried_idx" ON "files"("source_id", "deadline") WHERE (state = 'waiting' AND due_at IS NULL);
CREATE INDEX "files_due_idx" ON "files"("source_id", "due_at") WHERE (due_at IS NOT NULL);
CREATE INDEX "files_refused_idx" ON "files"("source_id", "deadline") WHERE (state = 'failed' AND dead_ends = 0);
CREATE INDEX "files_lost_idx" ON "files"("job_created_at", "job_seq") WHERE (state = 'failed' AND "position" IS NOT NULL);
CREATE INDEX "files_kept_idx" ON "files"("kept_at", "id") WHERE (state = 'kept');

CREATE TABLE "file_totals" (
    "id" BIGSERIAL NOT NULL,
    "files" BIGINT NOT NULL,
    "bytes" BIGINT NOT NULL,

    CONSTRAINT "file_totals_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "store_checks" (
    "instance" TEXT NOT NULL,
    "store" TEXT NOT NULL,
    "is_worker" BOOLEAN NOT NULL,
    "sees_store" BOOLEAN NOT NULL,
    "trouble" TEXT,
    "checked_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "store_checks_pkey" PRIMARY KEY ("instance")
);

-- Writers only append, so they never wait for one another here. A row is never inserted or deleted as kept.
CREATE FUNCTION count_kept_files() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  INSERT INTO file_totals (files, bytes)
  SELECT sum(sign), sum(sign * bytes)
  FROM (SELECT 1 AS sign, state, bytes FROM new_files UNION ALL SELECT -1, state, bytes FROM old_files) AS changed
  WHERE state = 'kept' HAVING sum(sign) <> 0 OR sum(sign * bytes) <> 0;
  RETURN NULL;
END $$;

CREATE TRIGGER count_kept AFTER UPDATE ON files REFERENCING OLD TABLE AS old_files NEW TABLE AS new_files
  FOR EACH STATEMENT EXECUTE FUNCTION count_kept_files();

-- What tells one output from another.
CREATE FUNCTION output_link(output jsonb) RETURNS text LANGUAGE sql IMMUTABLE AS $$
  SELECT coalesce(output ->> 'url', output ->> 'sha256')
$$;

-- 128 random bits, as hex. One UUID has only 122.
CREATE FUNCTION new_file_secret() RETURNS text LANGUAGE sql VOLATILE AS $$
  SELECT left(encode(sha256(uuid_send(gen_random_uuid()) || uuid_send(gen_random_uuid())), 'hex'), 32)
$$;

-- A link with no known expiry, or one that is past it, is taken to last as long as `patience`.
CREATE FUNCTION link_deadline(output jsonb, patience interval) RETURNS timestamptz LANGUAGE sql STABLE AS $$
  SELECT CASE WHEN (output ->> 'expiresAt')::timestamptz > now() THEN (output ->> 'expiresAt')::timestamptz
    ELSE now() + patience END
$$;

-- Brings a job's files in line with its outputs, after those have changed. A file follows its link. When the same
-- event has a new link in the file's place, that is a fresh link to the same result, unless the list has shrunk and
-- places may have moved. Any other file loses its place, but stays, since an earlier forward has its URL.
-- The planner expects few rows, and would compare each of a thousand files with each output.
CREATE FUNCTION rematch_files(job jobs) RETURNS void LANGUAGE sql
SET enable_nestloop = off SET enable_hashjoin = on SET enable_seqscan = off SET jit = off AS $$
  WITH listed AS (
    SELECT output, place::int - 1 AS position, output_link(output) AS link,
      row_number() OVER (PARTITION BY output_link(output) ORDER BY place) AS mention
    FROM jsonb_array_elements(job.outputs) WITH ORDINALITY AS listed (output, place)
  ), own AS (
    SELECT id, position, event_key, output, output_link(output) AS link,
      row_number() OVER (PARTITION BY output_link(output) ORDER BY position) AS mention
    FROM files WHERE (source_id, job_id) = (job.source_id, job.job_id) AND output IS NOT NULL
  ), by_link AS (
    SELECT id, event_key, own.position AS old_position, own.output AS old_output, listed.position, listed.output
    FROM own FULL JOIN listed USING (link, mention)
  ), matched AS MATERIALIZED (
    SELECT file.id, coalesce(file.position, fresh.position) AS position,
      coalesce(file.output, fresh.output, file.old_output) AS output, fresh.position IS NOT NULL AS is_fresh
    FROM by_link AS file LEFT JOIN by_link AS fresh ON fresh.position = file.old_position
      AND fresh.id IS NULL AND file.position IS NULL AND file.event_key = job.event_key
      AND (SELECT count(position) >= count(old_position) FROM by_link)
      AND (fresh.output -> 'role', fresh.output -> 'kind')
        IS NOT DISTINCT FROM (file.old_output -> 'role', file.old_output -> 'kind')
      AND (fresh.output ->> 'sha256' <> file.old_output ->> 'sha256') IS NOT TRUE
    WHERE file.id IS NOT NULL
  )
  UPDATE files SET position = matched.position, output = matched.output,
    event_key = CASE WHEN matched.position IS NULL THEN event_key ELSE job.event_key END,
    state = CASE WHEN is_fresh AND state = 'failed' THEN 'waiting' ELSE state END,
    due_at = CASE WHEN is_fresh AND state IN ('waiting', 'failed') THEN NULL ELSE due_at END,
    deadline = CASE WHEN is_fresh THEN link_deadline(matched.output, '1 hour') ELSE deadline END
  FROM matched WHERE (source_id, job_id) = (job.source_id, job.job_id) AND files.id = matched.id
    AND ((files.position, files.output) IS DISTINCT FROM (matched.position, matched.output)
      OR (matched.position IS NOT NULL AND event_key <> job.event_key))
$$;

-- Gives each output of these jobs a file, unless it has one. The jobs must be locked. Returns how many files are new.
CREATE FUNCTION queue_files(source_ids int[], job_ids text[], patience interval) RETURNS int LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
  -- The start of a version 7 UUID, so that ids are in order of time.
  id_start text := lpad(to_hex((extract(epoch FROM clock_timestamp()) * 1000)::bigint), 12, '0') || '7';
  today text := to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD');
  queued int;
BEGIN
  PERFORM rematch_files(job)
  FROM unnest(source_ids, job_ids) AS wanted (source_id, job_id), LATERAL (
    SELECT jsonb_agg(output ORDER BY position) FILTER (WHERE position IS NOT NULL) AS outputs,
      min(event_key) FILTER (WHERE position IS NOT NULL) AS event_key
    FROM files WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id COLLATE "C") HAVING count(*) > 0
  ) AS filed, LATERAL (
    SELECT jobs AS job FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id COLLATE "C")
      AND erased_at IS NULL AND (outputs, event_key) IS DISTINCT FROM (filed.outputs, filed.event_key) LIMIT 1
  ) AS changed;

  INSERT INTO files (id, source_id, job_id, job_created_at, job_seq, event_key, position, output, key, secret, deadline)
  SELECT id, source_id, job_id, created_at, seq, event_key, position, output,
    slug || '/' || today || '/' || id || coalesce('.' || CASE
      WHEN link_ending ~ '^[a-z0-9]{2,5}$' THEN link_ending
      WHEN subtype = 'mpeg' THEN 'mp3' WHEN subtype = 'quicktime' THEN 'mov' WHEN subtype = 'plain' THEN 'txt'
      WHEN subtype ~ '^[a-z0-9]{2,5}$' THEN subtype
      WHEN output ->> 'kind' = 'video' THEN 'mp4' END, ''),
    new_file_secret(),
    -- The seconds let other jobs' files go between those of a job that has very many.
    link_deadline(output, patience) + position * interval '1 s'
  FROM (
    SELECT job.*, listed.output, place::int - 1 AS position,
      (SELECT slug FROM sources WHERE id = job.source_id) AS slug,
      (id_start || right(replace(gen_random_uuid()::text, '-', ''), 19))::uuid AS id,
      lower(split_part(split_part(split_part(listed.output ->> 'url', '#', 1), '?', 1), '.', -1)) COLLATE "C" AS link_ending,
      split_part(split_part(listed.output ->> 'contentType', '/', 2), '+', 1) COLLATE "C" AS subtype
    FROM unnest(source_ids, job_ids) AS wanted (source_id, job_id), LATERAL (
      SELECT source_id, job_id, created_at, seq, event_key, outputs FROM jobs
      WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id COLLATE "C")
        AND outcome <> 'pending' AND NOT test AND erased_at IS NULL LIMIT 1
    ) AS job, jsonb_array_elements(job.outputs) WITH ORDINALITY AS listed (output, place)
    WHERE (SELECT true FROM files WHERE (source_id, job_id, position) = (job.source_id, job.job_id, place::int - 1) LIMIT 1) IS NULL
    OFFSET 0
  ) AS unfiled;
  GET DIAGNOSTICS queued = ROW_COUNT;
  RETURN queued;
END $$;

-- OpenRouter's two links to a video were stored as two outputs, with the pre-signed ones first.
UPDATE jobs SET outputs = (
  WITH link AS (
    SELECT output, place, output -> 'needsKey' = 'false'
      AND (output ->> 'expiresAt' IS NOT NULL OR jobs.outputs -> 0 ->> 'expiresAt' IS NULL) AS is_signed
    FROM jsonb_array_elements(jobs.outputs) WITH ORDINALITY AS listed (output, place)
  ), video AS (
    SELECT number, (array_agg(output) FILTER (WHERE is_signed))[1] AS signed,
      (array_agg(output) FILTER (WHERE NOT is_signed))[1] AS unsigned
    FROM (SELECT *, row_number() OVER (PARTITION BY is_signed ORDER BY place) AS number FROM link) AS numbered
    GROUP BY number
  )
  SELECT jsonb_agg(CASE WHEN signed IS NULL OR unsigned IS NULL THEN coalesce(signed, unsigned)
    ELSE signed || jsonb_build_object('alternate', unsigned - 'kind' - 'expiresAt') END ORDER BY number)
  FROM video)
WHERE source_id IN (SELECT id FROM sources WHERE provider = 'openrouter')
  AND jsonb_array_length(outputs) > 1 AND outputs -> 0 -> 'needsKey' = 'false';
