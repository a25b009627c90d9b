ALTER TABLE "sources" ADD COLUMN "uncertain_jobs" TEXT NOT NULL DEFAULT 'ask';
ALTER TABLE "missed_jobs" ADD COLUMN "webhook_origin" TEXT;

CREATE TABLE "list_checks" (
    "source_id" INTEGER NOT NULL,
    "since" TIMESTAMPTZ(3) NOT NULL,
    "checked_at" TIMESTAMPTZ(3),
    "started_at" TIMESTAMPTZ(3),
    "cursor" TEXT,
    "due_at" TIMESTAMPTZ(3) NOT NULL,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,

    CONSTRAINT "list_checks_pkey" PRIMARY KEY ("source_id"),
    CONSTRAINT "list_checks_source_id_fkey"
      FOREIGN KEY ("source_id") REFERENCES "sources"("id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE TABLE "unfinished_jobs" (
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "due_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "unfinished_jobs_pkey" PRIMARY KEY ("source_id","job_id"),
    CONSTRAINT "unfinished_jobs_source_id_fkey"
      FOREIGN KEY ("source_id") REFERENCES "list_checks"("source_id") ON DELETE CASCADE ON UPDATE CASCADE
);

CREATE INDEX "unfinished_jobs_source_id_due_at_idx" ON "unfinished_jobs"("source_id", "due_at");

-- The first check covers the time since the old version stopped, and webhooks that were then on their way.
-- A key may be in the environment, so every source gets a row, and the start removes those that need none.
INSERT INTO "list_checks" ("source_id", "since", "due_at")
SELECT "id", coalesce((SELECT max("beat_at") FROM "heartbeat"), now()) - interval '1 minute', now() FROM "sources";

DROP TABLE "heartbeat";

-- Each search's progress moves to a run, which carries on from the same page.
ALTER TABLE "missed_searches" ADD COLUMN "run_id" UUID NOT NULL DEFAULT gen_random_uuid();

INSERT INTO "bulk_runs" ("id", "kind", "label", "filter", "total", "requested_by", "state", "cursor", "tallies",
  "error", "created_at", "finished_at")
SELECT "run_id", 'missed_search', 'Find missed jobs', '{}', 0, 'Landfall', "state", to_jsonb("cursor"),
  jsonb_build_object('scanned', "scanned", 'found', "found"), "error", "created_at", "finished_at"
FROM "missed_searches";

ALTER TABLE "missed_searches" ALTER COLUMN "run_id" DROP DEFAULT,
  DROP COLUMN "state", DROP COLUMN "cursor", DROP COLUMN "scanned", DROP COLUMN "found", DROP COLUMN "failures",
  DROP COLUMN "error", DROP COLUMN "due_at", DROP COLUMN "created_at", DROP COLUMN "finished_at",
  ADD CONSTRAINT "missed_searches_run_id_fkey"
    FOREIGN KEY ("run_id") REFERENCES "bulk_runs"("id") ON DELETE CASCADE ON UPDATE CASCADE;

CREATE UNIQUE INDEX "missed_searches_run_id_key" ON "missed_searches"("run_id");
