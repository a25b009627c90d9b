ALTER TABLE "audit_entries"
    ADD COLUMN "changes" JSONB NOT NULL DEFAULT '[]',
    ADD COLUMN "effects" TEXT[] DEFAULT ARRAY[]::TEXT[],
    ADD COLUMN "error" TEXT;

-- These were named by their bulk run's label, which spells out its filter.
UPDATE "audit_entries" SET "target_name" = NULL
WHERE "action" IN ('job.bulk', 'delivery.recover_all', 'bulk.cancel');
