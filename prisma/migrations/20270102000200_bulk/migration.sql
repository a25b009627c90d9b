CREATE TABLE "bulk_runs" (
    "id" UUID NOT NULL,
    "kind" TEXT NOT NULL,
    "label" TEXT NOT NULL,
    "filter" JSONB NOT NULL,
    "running_key" TEXT,
    "state" TEXT NOT NULL DEFAULT 'running',
    "total" INTEGER NOT NULL,
    "tallies" JSONB NOT NULL DEFAULT '{}',
    "cursor" JSONB,
    "error" TEXT,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "wake_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "lease_owner" UUID,
    "lease_until" TIMESTAMPTZ(3),
    "requested_by" TEXT NOT NULL,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "finished_at" TIMESTAMPTZ(3),

    CONSTRAINT "bulk_runs_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "bulk_runs_running_key_key" ON "bulk_runs"("running_key");

CREATE INDEX "bulk_runs_state_id_idx" ON "bulk_runs"("state", "id");

-- Finds what was sent to a slug before it named a source. Prisma's schema cannot state an expression.
CREATE INDEX "deliveries_unknown_slug_idx" ON "deliveries"(lower(btrim("sent_to")), "id") WHERE ("source_id" = 0);
