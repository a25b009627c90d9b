ALTER TABLE "destinations"
  ADD COLUMN "headers_encrypted" TEXT,
  ADD COLUMN "header_names" TEXT[] DEFAULT ARRAY[]::TEXT[];

ALTER TABLE "forward_attempts"
  ADD COLUMN "url" TEXT,
  ADD COLUMN "hidden_headers" TEXT,
  ADD COLUMN "signed_at" BIGINT,
  ADD COLUMN "signature" TEXT,
  ADD COLUMN "head_in" INTEGER,
  ADD COLUMN "head" TEXT,
  ADD COLUMN "raw_sha256" BYTEA;

CREATE INDEX "forward_attempts_at_idx" ON "forward_attempts"("at") WHERE (head IS NOT NULL);

CREATE TABLE "replaced_receipts" (
    "source_id" INTEGER NOT NULL,
    "dedupe_key" TEXT COLLATE "C" NOT NULL,
    "sha256" BYTEA NOT NULL,
    "body" BYTEA NOT NULL,

    CONSTRAINT "replaced_receipts_pkey" PRIMARY KEY ("source_id","dedupe_key","sha256")
);

-- A forward may have carried the receipt that a newer one replaces, or be carrying it now.
-- Whatever removes the event's receipt, be it erasing or pruning, removes the earlier ones with it.
CREATE FUNCTION keep_replaced_receipt() RETURNS trigger LANGUAGE plpgsql SET enable_seqscan = off AS $$
BEGIN
  IF NEW.poll_body IS NULL THEN
    DELETE FROM replaced_receipts WHERE (source_id, dedupe_key) = (OLD.source_id, OLD.dedupe_key);
  ELSIF EXISTS (SELECT FROM forwards WHERE (source_id, job_id) = (OLD.source_id, OLD.job_id)) THEN
    INSERT INTO replaced_receipts VALUES (OLD.source_id, OLD.dedupe_key, sha256(OLD.poll_body), OLD.poll_body)
    ON CONFLICT DO NOTHING;
  END IF;
  RETURN NULL;
END $$;

CREATE TRIGGER keep_replaced_receipt AFTER UPDATE OF "poll_body" ON events FOR EACH ROW
  WHEN (OLD.poll_body IS NOT NULL AND NEW.poll_body IS DISTINCT FROM OLD.poll_body)
  EXECUTE FUNCTION keep_replaced_receipt();
