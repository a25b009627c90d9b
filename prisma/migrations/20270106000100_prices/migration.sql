CREATE TABLE "prices" (
    "id" SERIAL NOT NULL,
    "model" TEXT COLLATE "C" NOT NULL,
    "source_id" INTEGER,
    "usd" DECIMAL(20,10) NOT NULL,
    "per" TEXT NOT NULL CHECK (per = ANY ('{job, output, second}')),
    "starts_at" TIMESTAMPTZ(3),
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "prices_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "prices_model_idx" ON "prices"("model");

CREATE TABLE "spend_limit" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "daily_usd" DECIMAL(20,10),
    "time_zone" TEXT NOT NULL DEFAULT 'UTC',

    CONSTRAINT "spend_limit_pkey" PRIMARY KEY ("id")
);

-- An index entry holds 2,700 bytes, and jsonb takes up to four times as many as its text.
CREATE FUNCTION job_label_bytes(model text, metadata jsonb) RETURNS int
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN coalesce(octet_length(model), 0) + coalesce(octet_length(metadata::text), 0);

-- Usage reads this in place of the table, whose rows are five times as wide. Fixed widths come first.
CREATE INDEX "jobs_usage_idx" ON "jobs"("created_at")
  INCLUDE ("source_id", "test", "duration_seconds", "output_count", "outcome", "model", "cost_usd", "estimated_usd",
    "compute_seconds", "metadata")
  WHERE job_label_bytes("model", "metadata") <= 512;

CREATE INDEX "jobs_usage_overflow_idx" ON "jobs"("created_at") WHERE job_label_bytes("model", "metadata") > 512;

-- Tells the planner how the jobs divide between those two.
CREATE STATISTICS "jobs_label_bytes" ON (job_label_bytes("model", "metadata")) FROM "jobs";

-- Statistics of a nearly empty table lead to cached plans that scan all of it as it grows.
DO $$ BEGIN
  IF EXISTS (SELECT FROM jobs OFFSET 1000) THEN ANALYZE jobs; END IF;
END $$;
