-- Two readings of one error. The first keeps its words. The category and the advice to retry are the better
-- reading's, as far as it knows them; but "invalid_input" is also what a bare refusal of content looks like.
CREATE FUNCTION merge_errors(kept jsonb, other jsonb, other_is_better boolean) RETURNS jsonb
LANGUAGE sql IMMUTABLE PARALLEL SAFE
RETURN CASE WHEN kept IS NULL OR other IS NULL THEN coalesce(kept, other)
  ELSE other || kept || jsonb_strip_nulls(jsonb_build_object(
    'category', CASE
      WHEN ARRAY[kept ->> 'category', other ->> 'category'] @> '{content_policy, invalid_input}' THEN 'content_policy'
      WHEN other_is_better OR kept ->> 'category' = 'unknown' THEN nullif(other ->> 'category', 'unknown') END,
    'retryable', CASE WHEN other_is_better THEN other -> 'retryable' END)) END;

CREATE TABLE "fact_backfill" (
    "id" INTEGER NOT NULL DEFAULT 1,
    "before_time" TIMESTAMPTZ(3),
    "before_seq" BIGINT,

    CONSTRAINT "fact_backfill_pkey" PRIMARY KEY ("id")
);

INSERT INTO "fact_backfill" SELECT 1 WHERE EXISTS (SELECT FROM "jobs");
