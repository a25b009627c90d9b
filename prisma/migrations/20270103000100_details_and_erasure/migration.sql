ALTER TABLE "deliveries" ADD COLUMN "occurred_at" TIMESTAMPTZ(3);

-- In two steps, so that jobs stored before now keep NULL: nobody knows whether they were read.
ALTER TABLE "jobs" ADD COLUMN "details_read" BOOLEAN;
ALTER TABLE "jobs" ALTER COLUMN "details_read" SET DEFAULT false;

CREATE INDEX "jobs_erased_idx" ON "jobs"("job_id") WHERE (erased_at IS NOT NULL);

CREATE TABLE "detail_backfills" (
    "source_id" INTEGER NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "after_time" TIMESTAMPTZ(3),
    "after_seq" BIGINT,
    "done" BOOLEAN NOT NULL DEFAULT false,

    CONSTRAINT "detail_backfills_pkey" PRIMARY KEY ("source_id")
);

-- The latest expiry among these outputs that is still to come, as ISO text; empty if there is none.
CREATE FUNCTION outputs_live_until(outputs jsonb) RETURNS text LANGUAGE sql STABLE AS $$
  SELECT coalesce(max(expires_at), '')
  FROM jsonb_array_elements(outputs) AS output, LATERAL (SELECT (output ->> 'expiresAt') COLLATE "C" AS expires_at) AS link
  WHERE expires_at > to_char(now() AT TIME ZONE 'UTC', 'YYYY-MM-DD"T"HH24:MI:SS.MS"Z"')
$$;

CREATE FUNCTION outputs_without_expiry(outputs jsonb) RETURNS jsonb LANGUAGE sql IMMUTABLE AS $$
  SELECT jsonb_agg(output || '{"expiresAt": null}' ORDER BY place)
  FROM jsonb_array_elements(outputs) WITH ORDINALITY AS listed (output, place)
$$;

-- What a provider or an app says of a job can quote it, so it is not kept once the job has been erased.
-- The argument names the column that holds those words.
CREATE FUNCTION drop_words_on_erased_job() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
  job record;
BEGIN
  IF TG_TABLE_NAME = 'forward_attempts' THEN
    SELECT source_id, job_id INTO job FROM forwards WHERE (destination_id, id) = (NEW.destination_id, NEW.forward_id);
  ELSE
    job := NEW;
  END IF;
  IF (SELECT erased_at IS NOT NULL FROM jobs WHERE source_id = job.source_id AND job_id = job.job_id) THEN
    RETURN jsonb_populate_record(NEW, jsonb_build_object(TG_ARGV[0], NULL));
  END IF;
  RETURN NEW;
END $$;

CREATE TRIGGER drop_words BEFORE INSERT OR UPDATE OF "last_error" ON "polls"
  FOR EACH ROW WHEN (NEW.last_error IS NOT NULL) EXECUTE FUNCTION drop_words_on_erased_job('last_error');
CREATE TRIGGER drop_words BEFORE INSERT OR UPDATE OF "message" ON "redeliveries"
  FOR EACH ROW WHEN (NEW.message IS NOT NULL) EXECUTE FUNCTION drop_words_on_erased_job('message');
-- Only for resends: an erasure waits for any other forward, and then removes its replies.
CREATE TRIGGER drop_words BEFORE INSERT ON "forward_attempts"
  FOR EACH ROW WHEN (NEW.resend AND NEW.reply IS NOT NULL) EXECUTE FUNCTION drop_words_on_erased_job('reply');
