/** The arriving event is new and outranks all that the job has seen. A repeat arrives with rank -1. */
const WINS =
  "EXCLUDED.event_rank >= 0 AND (EXCLUDED.event_rank, EXCLUDED.event_key) > (job.event_rank, job.event_key)";

/** It repeats the event that the job's state came from, and agrees with it. */
const FILLS = `EXCLUDED.event_key = job.event_key AND EXCLUDED.outcome IN (job.outcome, 'pending')
  AND job.erased_at IS NULL`;

const fromWinner = (column: string) =>
  `${column} = CASE WHEN ${WINS} THEN EXCLUDED.${column} ELSE job.${column} END`;

const fromWinnerOrFilled = (column: string) => `${column} = CASE
  WHEN ${WINS} THEN EXCLUDED.${column}
  WHEN ${FILLS} THEN coalesce(job.${column}, EXCLUDED.${column})
  ELSE job.${column} END`;

/**
 * SQL that merges each leading row of `judged` into its job's locked row. Every rule takes a maximum
 * over the job's events, so their order of arrival makes no difference.
 */
export const MERGE_JOB = `
  INSERT INTO jobs AS job (source_id, job_id, created_at, updated_at, kind, outcome, raw_event, via,
    occurred_at, event_key, event_rank, outcome_key, degraded, overflow, test, model, model_rank, outputs,
    error, cost_usd, duplicates)
  SELECT source_id, owner_id, received_at, received_at, kind,
    -- What "expired" means may have been changed since; that is no disagreement of the provider's.
    CASE WHEN expired AND NOT sets_state THEN 'pending' ELSE outcome END,
    raw_event, CASE WHEN id IS NULL THEN 'poll' ELSE 'webhook' END, occurred_at, dedupe_key,
    CASE WHEN sets_state THEN rank ELSE -1 END,
    CASE WHEN sets_state AND outcome <> 'pending' THEN dedupe_key END,
    degraded IS TRUE, overflow IS TRUE, test IS TRUE, model,
    CASE WHEN sets_state AND model IS NOT NULL THEN rank ELSE -1 END,
    outputs, error, cost_usd, copies + CASE WHEN is_new THEN 0 ELSE counts END
  FROM judged WHERE leads AND owner_id IS NOT NULL ORDER BY source_id, owner_id
  ON CONFLICT (source_id, job_id) DO UPDATE SET
    ${["kind", "outcome", "raw_event", "via", "occurred_at", "event_key", "event_rank", "degraded"].map(fromWinner)},
    ${["outputs", "error"].map(fromWinnerOrFilled)},
    overflow = CASE WHEN ${WINS} THEN EXCLUDED.overflow
      WHEN ${FILLS} THEN job.overflow AND EXCLUDED.overflow ELSE job.overflow END,
    outcome_key = CASE WHEN ${WINS} AND EXCLUDED.outcome <> job.outcome
      THEN EXCLUDED.outcome_key ELSE job.outcome_key END,
    conflicting = job.conflicting
      OR (EXCLUDED.outcome <> job.outcome AND 'pending' NOT IN (EXCLUDED.outcome, job.outcome)),
    model = CASE WHEN EXCLUDED.model_rank >= 0 AND (EXCLUDED.model_rank, EXCLUDED.model) > (job.model_rank, job.model)
      THEN EXCLUDED.model ELSE coalesce(job.model, EXCLUDED.model) END,
    model_rank = GREATEST(job.model_rank, EXCLUDED.model_rank),
    cost_usd = CASE WHEN EXCLUDED.event_rank >= 0 THEN GREATEST(job.cost_usd, EXCLUDED.cost_usd)
      ELSE coalesce(job.cost_usd, EXCLUDED.cost_usd) END,
    duplicates = job.duplicates + EXCLUDED.duplicates,
    updated_at = GREATEST(job.updated_at, EXCLUDED.updated_at)`;
