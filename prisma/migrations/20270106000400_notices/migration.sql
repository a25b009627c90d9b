-- A notice is a forward that has no event of its own: job.updated or job.given_up.

ALTER TABLE "destinations" ADD COLUMN "events" TEXT[] DEFAULT ARRAY['job.completed', 'job.failed', 'job.canceled']::TEXT[]
  CHECK (events <@ '{job.completed, job.failed, job.canceled, job.updated, job.given_up}');

ALTER TABLE "forwards"
  ADD COLUMN "notice" TEXT,
  ADD COLUMN "noticed_at" TIMESTAMPTZ(3),
  ADD COLUMN "is_open" BOOLEAN NOT NULL DEFAULT false,
  ADD CHECK (notice = ANY ('{job.updated, job.given_up}')) NOT VALID;

ALTER TABLE "files" ADD COLUMN "revision" INTEGER NOT NULL DEFAULT 1;

CREATE TABLE "feed_notices" (
    "xid" BIGINT NOT NULL,
    "seq" BIGINT NOT NULL,
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "event_key" TEXT COLLATE "C" NOT NULL,
    "notice" TEXT NOT NULL CHECK (notice = ANY ('{job.updated, job.given_up}')),
    "noticed_at" TIMESTAMPTZ(3) NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "feed_notices_pkey" PRIMARY KEY ("xid","seq")
);

CREATE INDEX "feed_notices_source_id_job_id_idx" ON "feed_notices"("source_id", "job_id");

ALTER TABLE "polls" ADD COLUMN "stalled_since" TIMESTAMPTZ(3);

-- A job that cannot be polled is now given up after two days. Counting those from here leaves time to ask for job.given_up.
UPDATE polls SET due_at = now() WHERE overdue_at IS NOT NULL AND due_at < now();

DROP FUNCTION passes_filters;

-- Whether a destination with these settings takes a forward. With no notice, it is that of the outcome.
CREATE FUNCTION takes_forward(source_ids int[], outcomes text[], events text[], source_id int, outcome text,
  notice text DEFAULT NULL) RETURNS boolean
LANGUAGE sql IMMUTABLE PARALLEL SAFE AS $$
  SELECT (source_ids = '{}' OR source_id = ANY (source_ids))
    AND (outcomes = '{}' OR outcome = ANY (outcomes) OR outcome = 'pending')
    AND coalesce(notice, 'job.' || outcome) = ANY (events)
$$;

-- An update carries the body of the event that set its job's outcome.
CREATE OR REPLACE VIEW undelivered_forwards AS
SELECT forward.source_id, forward.job_id,
  CASE WHEN forward.notice = 'job.updated'
    THEN (SELECT outcome_key FROM jobs WHERE (source_id, job_id) = (forward.source_id, forward.job_id))
    ELSE forward.event_key END AS event_key
FROM forwards AS forward
JOIN destinations AS destination ON destination.id = forward.destination_id AND destination.deleted_at IS NULL
WHERE forward.state IS DISTINCT FROM 'delivered';

-- Queues a notice of each of these distinct jobs, for the feed and for the destinations that take it.
-- A change joins its job's open update, and puts that off until the job is quiet, for a minute at most.
-- It waits for no lock, so it can neither block nor deadlock ingest: an update that is in use gets a successor.
CREATE FUNCTION queue_notices(kind text, source_ids int[], job_ids text[], is_about_files boolean DEFAULT false)
RETURNS void LANGUAGE plpgsql
SET plan_cache_mode = force_generic_plan SET enable_seqscan = off SET enable_bitmapscan = off
SET enable_hashjoin = off SET enable_mergejoin = off SET jit = off AS $$
DECLARE
  is_update boolean := kind = 'job.updated';
  noticed timestamptz := clock_timestamp();
  quiet interval := CASE WHEN is_update THEN interval '3 s' ELSE interval '0' END;
BEGIN
  WITH noticed_job AS MATERIALIZED (
    SELECT job.*, gen_random_uuid()::text AS event_key
    FROM unnest(queue_notices.source_ids, job_ids) AS wanted (source_id, job_id), LATERAL (
      SELECT source_id, job_id, outcome, created_at, seq, test, erased_at FROM jobs
      WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id COLLATE "C") LIMIT 1
    ) AS job
    WHERE NOT test AND CASE WHEN is_update THEN outcome <> 'pending' AND erased_at IS NULL ELSE outcome = 'pending' END

  -- Every entry shows the job as it is when read, so the feed needs only a job's last update.
  ), outdated_entry AS (
    DELETE FROM feed_notices WHERE ctid = ANY (ARRAY(
      SELECT entry.ctid FROM noticed_job AS job, LATERAL (
        SELECT ctid FROM feed_notices
        WHERE (source_id, job_id) = (job.source_id, job.job_id) AND notice = 'job.updated' FOR UPDATE SKIP LOCKED
      ) AS entry))

  ), feed_entry AS (
    INSERT INTO feed_notices (xid, seq, source_id, job_id, event_key, notice, noticed_at, due_at)
    SELECT pg_current_xact_id()::text::bigint, nextval('outcome_changes_seq_seq'), source_id, job_id, event_key,
      kind, noticed, noticed + quiet
    FROM noticed_job

  ), wanted AS MATERIALIZED (
    SELECT destination.id AS destination_id, job.*,
      -- More of its files are about to follow.
      noticed + CASE WHEN is_about_files AND (
        SELECT bool_or(state = 'waiting' AND due_at IS NULL) FROM files WHERE (source_id, job_id) = (job.source_id, job.job_id))
        THEN interval '10 s' ELSE quiet END AS due_at,
      -- The first two conditions are spelled so as to keep the planner on the index by job.
      (SELECT id FROM forwards
       WHERE destination_id + 0 = destination.id AND state IS NOT DISTINCT FROM 'pending'
         AND (source_id, job_id) = (job.source_id, job.job_id) AND is_open AND is_update
       LIMIT 1 FOR UPDATE SKIP LOCKED) AS open_id
    FROM destinations AS destination JOIN noticed_job AS job
      ON takes_forward(destination.source_ids, destination.outcomes, destination.events, job.source_id, job.outcome, kind)
    WHERE destination.deleted_at IS NULL

  -- It takes the key of its last change, so that every destination and the feed agree on the webhook-id.
  ), joined AS (
    UPDATE forwards AS forward SET event_key = wanted.event_key, noticed_at = noticed,
      due_at = least(wanted.due_at, forward.queued_at + interval '1 minute')
    FROM wanted WHERE (forward.destination_id, forward.id) = (wanted.destination_id, open_id)
      -- Redundant, but a plan made while the table was small could otherwise read all of it.
      AND forward.destination_id = ANY (ARRAY(SELECT DISTINCT destination_id FROM wanted))
      AND forward.id = ANY (ARRAY(SELECT open_id FROM wanted WHERE open_id IS NOT NULL))
  )
  INSERT INTO forwards (destination_id, source_id, job_id, event_key, job_created_at, job_seq, notice, noticed_at, due_at, is_open)
  SELECT destination_id, source_id, job_id, event_key, created_at, seq, kind, noticed, due_at, is_update
  FROM wanted WHERE open_id IS NULL;
END $$;

-- A job's revision is that of its own row plus those of its files. So a copy need not lock or rewrite its job.
CREATE FUNCTION raise_revision() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.revision = NEW.revision + 1;
  RETURN NEW;
END $$;

CREATE TRIGGER raise_revision BEFORE UPDATE ON jobs FOR EACH ROW WHEN (
  (OLD.outcome, OLD.via, OLD.degraded, OLD.overflow, OLD.model, OLD.prompt, OLD.outputs, OLD.error, OLD.metadata,
    OLD.cost_usd, OLD.estimated_usd, OLD.output_count, OLD.compute_seconds, OLD.erased_at,
    OLD.expected_at, OLD.submitted_at, OLD.started_at, OLD.ended_at, OLD.occurred_at, OLD.outcome_arrived_at)
  IS DISTINCT FROM
  (NEW.outcome, NEW.via, NEW.degraded, NEW.overflow, NEW.model, NEW.prompt, NEW.outputs, NEW.error, NEW.metadata,
    NEW.cost_usd, NEW.estimated_usd, NEW.output_count, NEW.compute_seconds, NEW.erased_at,
    NEW.expected_at, NEW.submitted_at, NEW.started_at, NEW.ended_at, NEW.occurred_at, NEW.outcome_arrived_at)
) EXECUTE FUNCTION raise_revision();

CREATE TRIGGER raise_revision BEFORE UPDATE ON files FOR EACH ROW WHEN (
  (OLD.state, OLD.secret, OLD.sha256, OLD.bytes, OLD.content_type, OLD.error, OLD.due_at, OLD.output)
  IS DISTINCT FROM
  (NEW.state, NEW.secret, NEW.sha256, NEW.bytes, NEW.content_type, NEW.error, NEW.due_at, NEW.output)
) EXECUTE FUNCTION raise_revision();

CREATE FUNCTION notice_changed_job() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  PERFORM queue_notices('job.updated', ARRAY[NEW.source_id], ARRAY[NEW.job_id]);
  RETURN NULL;
END $$;

-- What changes with the outcome goes with that outcome's forward.
CREATE TRIGGER notice_changed AFTER UPDATE ON jobs FOR EACH ROW WHEN (
  NEW.revision <> OLD.revision AND NEW.outcome = OLD.outcome AND NEW.outcome <> 'pending'
  AND (OLD.cost_usd, OLD.metadata, OLD.outputs, OLD.degraded, OLD.overflow)
    IS DISTINCT FROM (NEW.cost_usd, NEW.metadata, NEW.outputs, NEW.degraded, NEW.overflow)
) EXECUTE FUNCTION notice_changed_job();

CREATE FUNCTION notice_changed_files() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  source_ids int[];
  job_ids text[];
  erased record;
BEGIN
  -- A failed try that will be repeated is no news, and neither is what retention removes.
  SELECT array_agg(source_id), array_agg(job_id) INTO source_ids, job_ids FROM (
    SELECT DISTINCT source_id, job_id FROM (
      SELECT source_id, job_id, id, state, secret FROM new_files WHERE position IS NOT NULL AND state <> 'removed'
      EXCEPT SELECT source_id, job_id, id, state, secret FROM old_files) AS changed_file
  ) AS changed_job;
  IF job_ids IS NOT NULL THEN
    PERFORM queue_notices('job.updated', source_ids, job_ids, is_about_files => true);
  END IF;

  -- An erased job takes over the revisions of the files that it loses, or its own would fall.
  IF EXISTS (SELECT FROM new_files WHERE output IS NULL) THEN
    FOR erased IN
      SELECT source_id, job_id, sum(revision) AS revisions FROM new_files
      WHERE output IS NULL AND id IN (SELECT id FROM old_files WHERE output IS NOT NULL) IS TRUE GROUP BY 1, 2
    LOOP
      UPDATE jobs SET revision = revision + erased.revisions
      WHERE (source_id, job_id) = (erased.source_id, erased.job_id) AND erased_at IS NOT NULL;
    END LOOP;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER notice_changed AFTER UPDATE ON files REFERENCING OLD TABLE AS old_files NEW TABLE AS new_files
  FOR EACH STATEMENT EXECUTE FUNCTION notice_changed_files();

-- Whoever gives a job up locks it first, as ingest does.
CREATE FUNCTION notice_given_up() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  is_erased boolean;
BEGIN
  -- So that a second giving up wins over the first.
  UPDATE jobs SET revision = revision + 1 WHERE (source_id, job_id) = (NEW.source_id, NEW.job_id)
  RETURNING erased_at IS NOT NULL INTO is_erased;
  PERFORM queue_notices('job.given_up', ARRAY[NEW.source_id], ARRAY[NEW.job_id]);
  -- As for a new event, what the app replies is erased once the forward has been delivered.
  IF is_erased THEN
    INSERT INTO retention_holds (source_id, job_id, erase) VALUES (NEW.source_id, NEW.job_id, true)
    ON CONFLICT (source_id, job_id) DO UPDATE SET erase = true, check_at = clock_timestamp();
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER notice_given_up AFTER UPDATE OF "given_up_at" ON polls FOR EACH ROW
  WHEN (OLD.given_up_at IS NULL AND NEW.given_up_at IS NOT NULL) EXECUTE FUNCTION notice_given_up();
