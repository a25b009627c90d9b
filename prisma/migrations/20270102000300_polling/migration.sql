CREATE TABLE "polls" (
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "reason" TEXT NOT NULL,
    "overdue_at" TIMESTAMPTZ(3),
    "due_at" TIMESTAMPTZ(3),
    "leased_until" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "last_poll_at" TIMESTAMPTZ(3),
    "last_status" TEXT,
    "last_error" TEXT,
    "given_up_at" TIMESTAMPTZ(3),

    CONSTRAINT "polls_pkey" PRIMARY KEY ("source_id","job_id")
);

CREATE TABLE "redeliveries" (
    "id" BIGSERIAL NOT NULL,
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "requested_at" TIMESTAMPTZ(3) NOT NULL,
    "requested_by" TEXT NOT NULL,
    "method" TEXT NOT NULL,
    "status" TEXT NOT NULL,
    "message" TEXT,
    "from_id" UUID NOT NULL,
    "until_id" UUID NOT NULL,

    CONSTRAINT "redeliveries_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "api_budgets" (
    "source_id" INTEGER NOT NULL,
    "budget" TEXT NOT NULL,
    "spent_until" TIMESTAMPTZ(6) NOT NULL,
    "fingerprint" TEXT NOT NULL,
    "paused_until" TIMESTAMPTZ(3),
    "problem" TEXT,
    "problem_message" TEXT,
    "problem_at" TIMESTAMPTZ(3),
    "failures_in_a_row" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "api_budgets_pkey" PRIMARY KEY ("source_id","budget")
);

CREATE TABLE "missed_searches" (
    "id" SERIAL NOT NULL,
    "source_id" INTEGER NOT NULL,
    "range_from" TIMESTAMPTZ(3) NOT NULL,
    "range_to" TIMESTAMPTZ(3) NOT NULL,
    "automatic" BOOLEAN NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'running',
    "cursor" TEXT,
    "scanned" INTEGER NOT NULL DEFAULT 0,
    "found" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "error" TEXT,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "missed_searches_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "missed_jobs" (
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "kind" TEXT NOT NULL,
    "model" TEXT,
    "status" TEXT NOT NULL,
    "finished_at" TIMESTAMPTZ(3) NOT NULL,
    "found_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "automatic" BOOLEAN NOT NULL,
    "dismissed_at" TIMESTAMPTZ(3),

    CONSTRAINT "missed_jobs_pkey" PRIMARY KEY ("source_id","job_id")
);

CREATE TABLE "heartbeat" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "beat_at" TIMESTAMPTZ(3) NOT NULL,

    CONSTRAINT "heartbeat_pkey" PRIMARY KEY ("id")
);

CREATE INDEX "polls_source_id_reason_due_at_idx" ON "polls"("source_id", "reason", "due_at") WHERE (due_at IS NOT NULL);

CREATE INDEX "polls_source_id_overdue_at_idx" ON "polls"("source_id", "overdue_at") WHERE ((overdue_at IS NOT NULL) AND (given_up_at IS NULL));

CREATE INDEX "polls_source_id_given_up_at_idx" ON "polls"("source_id", "given_up_at") WHERE (given_up_at IS NOT NULL);

CREATE INDEX "redeliveries_source_id_job_id_id_idx" ON "redeliveries"("source_id", "job_id", "id");

CREATE INDEX "missed_searches_source_id_id_idx" ON "missed_searches"("source_id", "id");

CREATE INDEX "missed_jobs_source_id_finished_at_job_id_idx" ON "missed_jobs"("source_id", "finished_at", "job_id") WHERE (dismissed_at IS NULL);

-- A redelivery's state is read from the deliveries that followed it, so that ingest does nothing for it.
-- An authentic delivery is preferred: the provider may be retrying older, rejected ones at the same time.
CREATE VIEW "redelivery_states" AS
SELECT r.id, r.source_id, r.job_id, r.requested_at, r.requested_by, r.method, r.message,
  CASE
    WHEN r.status IN ('polled', 'failed') THEN r.status
    WHEN answer.rejected THEN 'rejected'
    WHEN answer.id IS NOT NULL THEN 'arrived'
    WHEN r.requested_at > now() - interval '30 seconds' THEN 'requested'
    ELSE 'nothing_came'
  END AS state,
  answer.id AS delivery_id, answer.verdict, answer.reason, answer.received_at AS arrived_at,
  answer.verdict = 'duplicate' AND answer.first_verdict IS NULL AS brought_duplicate
FROM redeliveries AS r
LEFT JOIN LATERAL (
  SELECT * FROM (
    SELECT id, verdict, reason, first_verdict, received_at, verdict = 'rejected' AS rejected FROM deliveries
    WHERE r.status IN ('asking', 'asked') AND source_id = r.source_id AND job_id = r.job_id
      AND id >= r.from_id AND id < r.until_id
    ORDER BY id LIMIT 20
  ) AS following ORDER BY rejected, id LIMIT 1
) AS answer ON true;
