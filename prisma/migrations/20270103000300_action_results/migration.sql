CREATE TABLE "bulk_items" (
    "run_id" UUID NOT NULL,
    "result" TEXT NOT NULL,
    "position" INTEGER NOT NULL,
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "message" TEXT,
    "redelivery_id" BIGINT,
    "destination_ids" INTEGER[],

    CONSTRAINT "bulk_items_pkey" PRIMARY KEY ("run_id","result","position")
);

CREATE INDEX "bulk_items_source_id_job_id_idx" ON "bulk_items"("source_id", "job_id");

ALTER TABLE "bulk_items" ADD CONSTRAINT "bulk_items_run_id_fkey"
  FOREIGN KEY ("run_id") REFERENCES "bulk_runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE TRIGGER drop_words BEFORE INSERT OR UPDATE OF "message" ON "bulk_items"
  FOR EACH ROW WHEN (NEW.message IS NOT NULL) EXECUTE FUNCTION drop_words_on_erased_job('message');

-- A filter may quote a job's content, so a run keeps it only while it runs.
CREATE FUNCTION forget_bulk_filter() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  NEW.filter = '{}';
  NEW.cursor = NULL;
  RETURN NEW;
END $$;

CREATE TRIGGER forget_filter BEFORE UPDATE ON "bulk_runs"
  FOR EACH ROW WHEN (NEW.state <> 'running') EXECUTE FUNCTION forget_bulk_filter();

UPDATE "bulk_runs" SET "filter" = '{}', "cursor" = NULL WHERE "state" <> 'running';

ALTER TABLE "destinations" ADD COLUMN "first_failed_at" TIMESTAMPTZ(3), ADD COLUMN "rotated_at" TIMESTAMPTZ(3);

ALTER TABLE "redeliveries" ADD COLUMN "failure" TEXT;

-- An id that the provider does not know is no longer a problem of the source.
UPDATE "api_budgets"
SET "problem" = NULL, "problem_message" = NULL, "problem_at" = NULL, "failures_in_a_row" = 0
WHERE "problem" = 'not_found';
