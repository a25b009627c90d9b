-- With the source first, this index looked as cheap as the primary key for finding one job in a table that had no
-- statistics yet. A plan that was made then read all of a source's jobs for each webhook.
DROP INDEX "jobs_outcome_idx";
CREATE INDEX "jobs_outcome_idx" ON "jobs"("outcome", "source_id", "created_at", "seq");
