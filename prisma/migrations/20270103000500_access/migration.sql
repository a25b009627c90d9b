ALTER TABLE "audit_entries"
    ADD COLUMN "changes" JSONB NOT NULL DEFAULT '[]',
    ADD COLUMN "effects" TEXT[] DEFAULT ARRAY[]::TEXT[],
    ADD COLUMN "error" TEXT;

-- These were named by their run's label, which goes on to list its filter's values.
UPDATE "audit_entries" SET "target_name" = 'Recover deliveries'
WHERE "action" IN ('delivery.recover_all', 'bulk.cancel') AND "target_name" LIKE 'Recover deliveries to %';

-- An entry that has only a number takes the name that its target last had in the trail.
UPDATE "audit_entries" AS entry SET "target_name" = (
    SELECT earlier."target_name" FROM "audit_entries" AS earlier
    WHERE earlier."target" = entry."target" AND earlier."id" < entry."id" AND earlier."target_name" IS NOT NULL
        AND split_part(earlier."action", '.', 1) = split_part(entry."action", '.', 1)
    ORDER BY earlier."id" DESC LIMIT 1)
WHERE "target_name" IS NULL AND split_part("action", '.', 1) IN ('destination', 'alert_channel');

ALTER TABLE "api_tokens" ADD COLUMN "owner" TEXT;

-- created_by is a member's address or a token's name. A name counts only if one token could have been meant.
WITH RECURSIVE parents AS (
    SELECT child."id", (array_agg(parent."id"))[1] AS parent_id, count(*) AS candidates
    FROM "api_tokens" AS child JOIN "api_tokens" AS parent
        ON parent."name" = child."created_by" AND 'admin' = ANY (parent."scopes") AND parent."id" < child."id"
        AND (parent."revoked_at" IS NULL OR parent."revoked_at" >= child."created_at")
    WHERE NOT EXISTS (
        SELECT FROM "audit_entries"
        WHERE "target" = child."id"::text AND "action" = 'token.create' AND "actor_kind" = 'member')
    GROUP BY child."id"
), owners AS (
    SELECT "id", "created_by" AS "owner" FROM "api_tokens"
    WHERE "created_by" LIKE '%@%' AND "id" NOT IN (SELECT "id" FROM parents)
    UNION ALL
    SELECT parents."id", owners."owner" FROM parents JOIN owners ON owners."id" = parent_id WHERE candidates = 1
)
UPDATE "api_tokens" SET "owner" = owners."owner" FROM owners WHERE owners."id" = "api_tokens"."id";
