/**
 * SQL for the estimate of the row `job`. A source's own price comes before one for every source.
 * Providers seldom charge for a job that failed or was canceled, so it has none.
 */
export const JOB_ESTIMATE = `CASE WHEN job.cost_usd IS NULL AND job.outcome IN ('completed', 'pending')
  THEN coalesce(job.estimated_usd, (
    SELECT round(usd * CASE per WHEN 'job' THEN 1 WHEN 'output' THEN job.output_count ELSE job.compute_seconds END, 10)
    FROM prices
    WHERE job.outcome = 'completed' AND model = job.model AND (source_id = job.source_id) IS NOT FALSE
      AND (starts_at <= job.created_at) IS NOT FALSE
    ORDER BY source_id NULLS LAST, starts_at DESC NULLS LAST, id DESC LIMIT 1)) END`;
