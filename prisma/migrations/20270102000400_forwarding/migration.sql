CREATE TABLE "alert_channels" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "format" TEXT NOT NULL,
    "url_encrypted" TEXT NOT NULL,
    "origin" TEXT NOT NULL,
    "last_error" TEXT,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "alert_channels_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "alerts" (
    "id" SERIAL NOT NULL,
    "kind" TEXT NOT NULL,
    "subject_id" INTEGER NOT NULL,
    "title" TEXT NOT NULL,
    "detail" TEXT NOT NULL,
    "path" TEXT NOT NULL,
    "started_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "last_seen_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "cleared_at" TIMESTAMPTZ(3),

    CONSTRAINT "alerts_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "alert_messages" (
    "id" SERIAL NOT NULL,
    "alert_id" INTEGER NOT NULL,
    "channel_id" INTEGER NOT NULL,
    "phase" TEXT NOT NULL,
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,

    CONSTRAINT "alert_messages_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "destinations" (
    "id" SERIAL NOT NULL,
    "name" TEXT NOT NULL,
    "url_encrypted" TEXT NOT NULL,
    "shown_url" TEXT NOT NULL,
    "secret_encrypted" TEXT NOT NULL,
    "previous_secret_encrypted" TEXT,
    "previous_secret_until" TIMESTAMPTZ(3),
    "source_ids" INTEGER[] DEFAULT ARRAY[]::INTEGER[],
    "outcomes" TEXT[] DEFAULT ARRAY[]::TEXT[],
    "concurrency" INTEGER NOT NULL DEFAULT 10,
    "paused" BOOLEAN NOT NULL DEFAULT false,
    "created_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "deleted_at" TIMESTAMPTZ(3),
    "failures" INTEGER NOT NULL DEFAULT 0,
    "failing_since" TIMESTAMPTZ(3),
    "last_error" TEXT,
    "last_delivered_at" TIMESTAMPTZ(3),
    "probe_at" TIMESTAMPTZ(3),
    "lease_holder" UUID,
    "lease_until" TIMESTAMPTZ(3),

    CONSTRAINT "destinations_pkey" PRIMARY KEY ("id")
);

CREATE TABLE "forwards" (
    "destination_id" INTEGER NOT NULL,
    "id" BIGSERIAL NOT NULL,
    "source_id" INTEGER NOT NULL,
    "job_id" TEXT COLLATE "C" NOT NULL,
    "event_key" TEXT COLLATE "C" NOT NULL,
    "job_created_at" TIMESTAMPTZ(3) NOT NULL,
    "job_seq" BIGINT NOT NULL,
    "state" TEXT NOT NULL DEFAULT 'pending',
    "queued_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "due_at" TIMESTAMPTZ(3) NOT NULL DEFAULT CURRENT_TIMESTAMP,
    "not_before" TIMESTAMPTZ(3),
    "attempts" INTEGER NOT NULL DEFAULT 0,
    "resends" INTEGER NOT NULL DEFAULT 0,
    "failures" INTEGER NOT NULL DEFAULT 0,
    "failing_since" TIMESTAMPTZ(3),
    "early_retries" INTEGER NOT NULL DEFAULT 0,

    CONSTRAINT "forwards_pkey" PRIMARY KEY ("destination_id","id")
);

CREATE TABLE "forward_attempts" (
    "destination_id" INTEGER NOT NULL,
    "forward_id" BIGINT NOT NULL,
    "number" INTEGER NOT NULL,
    "at" TIMESTAMPTZ(3) NOT NULL,
    "duration_ms" INTEGER NOT NULL,
    "status" INTEGER,
    "error" TEXT,
    "reply" TEXT,
    "resend" BOOLEAN NOT NULL,

    CONSTRAINT "forward_attempts_pkey" PRIMARY KEY ("destination_id","forward_id","number")
);

CREATE TABLE "feed_restore" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "epoch" UUID NOT NULL,
    "previous_epoch" UUID,
    "shift" BIGINT NOT NULL,

    CONSTRAINT "feed_restore_pkey" PRIMARY KEY ("id")
);

CREATE UNIQUE INDEX "alerts_kind_subject_id_key" ON "alerts"("kind", "subject_id") WHERE (cleared_at IS NULL);

CREATE INDEX "forwards_destination_id_state_id_idx" ON "forwards"("destination_id", "state", "id") WHERE (state <> 'delivered'::text);

CREATE INDEX "forwards_destination_id_state_due_at_id_idx" ON "forwards"("destination_id", "state", "due_at", "id") WHERE (state = ANY (ARRAY['pending'::text, 'retrying'::text]));

CREATE INDEX "forwards_not_before_idx" ON "forwards"("not_before") WHERE ((state = 'pending'::text) AND (not_before IS NOT NULL));

CREATE INDEX "forwards_state_job_created_at_job_seq_idx" ON "forwards"("state", "job_created_at", "job_seq");

CREATE INDEX "forwards_job_created_at_job_seq_attempts_idx" ON "forwards"("job_created_at", "job_seq", "attempts") WHERE (attempts > 1);

CREATE UNIQUE INDEX "forwards_source_id_job_id_event_key_destination_id_key" ON "forwards"("source_id", "job_id", "event_key", "destination_id");

ALTER TABLE "alert_messages" ADD CONSTRAINT "alert_messages_alert_id_fkey" FOREIGN KEY ("alert_id") REFERENCES "alerts"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "alert_messages" ADD CONSTRAINT "alert_messages_channel_id_fkey" FOREIGN KEY ("channel_id") REFERENCES "alert_channels"("id") ON DELETE CASCADE ON UPDATE CASCADE;

ALTER TABLE "forward_attempts" ADD CONSTRAINT "forward_attempts_destination_id_forward_id_fkey" FOREIGN KEY ("destination_id", "forward_id") REFERENCES "forwards"("destination_id", "id") ON DELETE CASCADE ON UPDATE CASCADE;

