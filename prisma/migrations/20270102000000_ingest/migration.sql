-- Keys are compared byte by byte (COLLATE "C"): quicker, and the same on every machine.

CREATE TABLE "deliveries" (
    "id" UUID NOT NULL,
    "source_id" INTEGER NOT NULL,
    "received_at" TIMESTAMPTZ(3) NOT NULL,
    "verdict" TEXT COLLATE "C" NOT NULL,
    "reason" TEXT COLLATE "C",
    "sent_to" TEXT,
    "job_id" TEXT COLLATE "C",
    "dedupe_key" TEXT COLLATE "C",
    "raw_event" TEXT COLLATE "C",
    "headers" TEXT NOT NULL,
    "body" BYTEA,
    "body_size" INTEGER NOT NULL,
    "test" BOOLEAN NOT NULL DEFAULT false,
    "first_verdict" TEXT,
    "first_reason" TEXT,
    "recovered_at" TIMESTAMPTZ(3),
    "eviction_rank" SMALLINT,
    "body_hash" BYTEA,
    "budgeted_bytes" INTEGER,

    CONSTRAINT "deliveries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "events" (
    "source_id" INTEGER NOT NULL,
    "dedupe_key" TEXT COLLATE "C" NOT NULL,
    "job_id" TEXT COLLATE "C",
    "raw_event" TEXT COLLATE "C" NOT NULL,
    "outcome" TEXT COLLATE "C" NOT NULL,
    "occurred_at" TIMESTAMPTZ(3),
    "received_at" TIMESTAMPTZ(3) NOT NULL,
    "delivery_id" UUID,
    "poll_body" BYTEA,

    CONSTRAINT "events_pkey" PRIMARY KEY ("source_id","dedupe_key")
);

CREATE TABLE "jobs" (
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "seq" BIGSERIAL NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL,
    "updated_at" TIMESTAMPTZ(3) NOT NULL,
    "kind" TEXT,
    "outcome" TEXT COLLATE "C" NOT NULL DEFAULT 'pending',
    "raw_event" TEXT COLLATE "C",
    "via" TEXT,
    "occurred_at" TIMESTAMPTZ(3),
    "event_key" TEXT COLLATE "C",
    "event_rank" BIGINT NOT NULL DEFAULT -1,
    "outcome_key" TEXT COLLATE "C",
    "degraded" BOOLEAN NOT NULL DEFAULT false,
    "overflow" BOOLEAN NOT NULL DEFAULT false,
    "conflicting" BOOLEAN NOT NULL DEFAULT false,
    "test" BOOLEAN NOT NULL DEFAULT false,
    "model" TEXT COLLATE "C",
    "model_rank" BIGINT NOT NULL DEFAULT -1,
    "outputs" JSONB,
    "error" JSONB,
    "cost_usd" DECIMAL(20,10),
    "metadata" JSONB,
    "duplicates" INTEGER NOT NULL DEFAULT 0,
    "retries" INTEGER NOT NULL DEFAULT 0,
    "erased_at" TIMESTAMPTZ(3),

    CONSTRAINT "jobs_pkey" PRIMARY KEY ("source_id","job_id")
);

CREATE TABLE "retry_claims" (
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "count" INTEGER NOT NULL,
    "seq" BIGSERIAL NOT NULL,

    CONSTRAINT "retry_claims_pkey" PRIMARY KEY ("source_id","job_id")
);

CREATE TABLE "rejection_groups" (
    "source_id" INTEGER NOT NULL,
    "reason" TEXT COLLATE "C" NOT NULL,
    "count" INTEGER NOT NULL,
    "bytes" BIGINT NOT NULL,
    "evicted" BIGINT NOT NULL DEFAULT 0,

    CONSTRAINT "rejection_groups_pkey" PRIMARY KEY ("source_id","reason")
);

CREATE TABLE "outcome_changes" (
    "xid" BIGINT NOT NULL,
    "seq" BIGSERIAL NOT NULL,
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "event_key" TEXT COLLATE "C" NOT NULL,

    CONSTRAINT "outcome_changes_pkey" PRIMARY KEY ("xid","seq")
);

CREATE TABLE "installation" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "uid" UUID NOT NULL,
    "key_check" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "installation_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "sources" (
    "id" SERIAL NOT NULL,
    "slug" TEXT NOT NULL,
    "provider" TEXT NOT NULL,
    "settings" JSONB NOT NULL DEFAULT '{}',
    "expired_as" TEXT NOT NULL DEFAULT 'failed',
    "overdue_after_seconds" INTEGER NOT NULL DEFAULT 900,
    "api_url" TEXT,
    "api_key_encrypted" TEXT,
    "api_key_origin" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deleted_at" TIMESTAMPTZ(3),

    CONSTRAINT "sources_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "source_secrets" (
    "id" SERIAL NOT NULL,
    "source_id" INTEGER NOT NULL,
    "encrypted" TEXT NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "from_environment" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_matched_at" TIMESTAMPTZ(3),
    "retired_at" TIMESTAMPTZ(3),

    CONSTRAINT "source_secrets_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "deliveries_source_id_verdict_id_idx" ON "deliveries"("source_id", "verdict", "id");

CREATE INDEX "deliveries_source_id_job_id_id_idx" ON "deliveries"("source_id", "job_id", "id") WHERE (job_id IS NOT NULL);

CREATE INDEX "deliveries_source_id_reason_id_idx" ON "deliveries"("source_id", "reason", "id") WHERE (reason IS NOT NULL);

CREATE INDEX "deliveries_source_id_eviction_rank_id_idx" ON "deliveries"("source_id", "eviction_rank", "id") WHERE (eviction_rank IS NOT NULL);

CREATE INDEX "deliveries_source_id_body_hash_idx" ON "deliveries"("source_id", "body_hash") WHERE (body_hash IS NOT NULL);

CREATE INDEX "events_source_id_job_id_idx" ON "events"("source_id", "job_id") WHERE (job_id IS NOT NULL);

CREATE INDEX "retry_claims_seq_idx" ON "retry_claims"("seq");

CREATE UNIQUE INDEX "sources_slug_key" ON "sources"("slug");

CREATE UNIQUE INDEX "source_secrets_source_id_fingerprint_from_environment_key" ON "source_secrets"("source_id", "fingerprint", "from_environment");

ALTER TABLE "source_secrets" ADD CONSTRAINT "source_secrets_source_id_fkey" FOREIGN KEY ("source_id") REFERENCES "sources"("id") ON DELETE CASCADE ON UPDATE CASCADE;

-- Ingest takes no lock on a source, so what was on its way while one was deleted brings that source back.
CREATE VIEW live_sources AS
SELECT * FROM sources WHERE deleted_at IS NULL
  OR (SELECT true FROM deliveries WHERE source_id = sources.id ORDER BY verdict LIMIT 1)
  OR (SELECT true FROM jobs WHERE source_id = sources.id ORDER BY job_id LIMIT 1);

-- However a rejected delivery goes (evicted, recovered or erased), it leaves the budget.
CREATE FUNCTION release_rejection_budget() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
  IF EXISTS (SELECT FROM removed WHERE verdict = 'rejected') THEN
    PERFORM pg_advisory_xact_lock(hashtext('landfall.rejection_budget'));
    UPDATE rejection_groups AS held
    SET count = held.count - freed.count, bytes = held.bytes - freed.bytes
    FROM (
      SELECT source_id, reason, count(*) AS count, sum(budgeted_bytes) AS bytes
      FROM removed WHERE verdict = 'rejected' GROUP BY source_id, reason
    ) AS freed
    WHERE (held.source_id, held.reason) = (freed.source_id, freed.reason);
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER release_rejection_budget AFTER DELETE ON deliveries
REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION release_rejection_budget();
