ALTER TABLE "alerts" ADD COLUMN "announced" BOOLEAN NOT NULL DEFAULT false;
UPDATE "alerts" SET "announced" = true WHERE "cleared_at" IS NULL;

CREATE INDEX "alerts_kind_subject_id_cleared_at_idx" ON "alerts"("kind", "subject_id", "cleared_at");
CREATE UNIQUE INDEX "alerts_announced_key" ON "alerts"("kind", "subject_id") WHERE (announced);

CREATE TABLE "dismissals" (
    "concern_id" TEXT NOT NULL,
    "newest_at" TIMESTAMPTZ(3) NOT NULL,
    "count" INTEGER NOT NULL,

    CONSTRAINT "dismissals_pkey" PRIMARY KEY ("concern_id")
);
