import { db } from "@/lib/db/client";
import { defineRoutine } from "@/lib/db/routine";
import { allSources } from "@/lib/sources/cache";
import type { StoredJob } from "./batch";
import { keptFacts } from "./facts";

/**
 * It only adds what a job lacks, so it is safe to repeat, and beside ingest. It writes no column whose change
 * sends `job.updated`.
 */
const fillInFacts = defineRoutine<{ done: boolean }>({
  name: "fill_in_facts",
  parameters: "facts json",
  returns: "done boolean",
  body: `
  DECLARE
    prompts_since timestamptz := coalesce(now() - (SELECT body_days FROM retention) * interval '24 hours', '-infinity');
  BEGIN
    -- It waits for no job, so it cannot hold the others while it does.
    WITH wanted AS MATERIALIZED (
      SELECT * FROM json_to_recordset(facts) AS (source_id int, job_id text COLLATE "C")
    )
    SELECT count(*) = (SELECT count(*) FROM wanted) INTO done FROM wanted, LATERAL (
      SELECT FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) FOR NO KEY UPDATE SKIP LOCKED
    ) AS locked;

    IF done THEN
      UPDATE jobs AS job SET
        prompt = coalesce(job.prompt, CASE WHEN job.created_at >= prompts_since THEN kept.prompt END),
        submitted_at = coalesce(job.submitted_at, kept.submitted_at),
        started_at = coalesce(job.started_at, kept.started_at),
        ended_at = coalesce(job.ended_at, kept.ended_at),
        compute_seconds = coalesce(job.compute_seconds, kept.compute_seconds),
        -- Another event may have replaced the error since it was read.
        error = CASE WHEN job.error -> 'message' = kept.error -> 'message'
          THEN merge_errors(job.error, kept.error, false) ELSE job.error END
      FROM json_to_recordset(facts) AS kept (source_id int, job_id text COLLATE "C", prompt text,
        submitted_at timestamptz, started_at timestamptz, ended_at timestamptz, compute_seconds numeric, error jsonb)
      WHERE (job.source_id, job.job_id) = (kept.source_id, kept.job_id) AND job.erased_at IS NULL;
    END IF;
    RETURN NEXT;
  END;`,
});

/** False if one of the jobs is in use or has gone. Nothing is written then, and the batch is to be read again. */
export async function fillIn(jobs: StoredJob[]): Promise<boolean> {
  const sources = new Map((await allSources()).map((source) => [source.id, source]));
  const rows = jobs.flatMap((job) => {
    const facts = keptFacts(job, sources.get(job.sourceId));
    const hasAny = Object.values(facts).some((fact) => fact !== undefined);
    return hasAny ? [{ source_id: job.sourceId, job_id: job.jobId, ...facts }] : [];
  });
  if (rows.length === 0) return true;
  const [result] = await fillInFacts(db(), JSON.stringify(rows));
  return result?.done ?? false;
}
