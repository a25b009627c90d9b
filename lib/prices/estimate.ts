/** The price for the model, source and time of the row `job`. A source's own comes before one for every source. */
const PRICE_IN_FORCE = `
  SELECT usd, per FROM prices
  WHERE model = job.model AND (source_id = job.source_id) IS NOT FALSE AND (starts_at <= job.created_at) IS NOT FALSE
  ORDER BY source_id NULLS LAST, starts_at DESC NULLS LAST, id DESC LIMIT 1`;

/**
 * Null where the job does not tell how many outputs or seconds it had. It is never rounded, so a row that sums
 * several `jobs` gets exactly the sum of their amounts.
 */
const amount = (
  jobs = "1",
) => `price.usd * CASE price.per WHEN 'job' THEN ${jobs} WHEN 'output' THEN job.output_count
  ELSE job.compute_seconds END`;

/** Providers seldom charge for a job that failed or was canceled, so it has none. */
const estimateFrom = (listed: string) => `CASE WHEN job.cost_usd IS NULL THEN CASE job.outcome
  WHEN 'completed' THEN coalesce(job.estimated_usd, ${listed}) WHEN 'pending' THEN job.estimated_usd END END`;

/** SQL for the estimate of the row `job`. */
export const JOB_ESTIMATE = estimateFrom(`(SELECT ${amount()} FROM (${PRICE_IN_FORCE}) AS price)`);

/**
 * A query over many jobs takes this into its WITH, puts `JOIN_PRICES` after the row `job` and selects
 * `joinedEstimate()`. A price is then looked up once for each stretch of time between a model's changes.
 */
export const PRICE_PERIODS = `price_periods AS MATERIALIZED (
  SELECT model, source_id, created_at AS since, until, price.* FROM (
    SELECT *, lead(created_at, 1, 'infinity') OVER (PARTITION BY model, source_id ORDER BY created_at) AS until
    FROM (
      SELECT DISTINCT model, sources.id AS source_id, coalesce(starts_at, '-infinity') AS created_at
      FROM prices JOIN sources ON (source_id = sources.id) IS NOT FALSE
    ) AS start
  ) AS job, LATERAL (${PRICE_IN_FORCE}) AS price)`;

export const JOIN_PRICES = `LEFT JOIN price_periods AS price
  ON price.model = CASE WHEN job.cost_usd IS NULL THEN job.model END AND price.source_id = job.source_id
    AND price.since <= job.created_at AND job.created_at < price.until`;

/** `jobs` is SQL for how many jobs the row stands for. */
export const joinedEstimate = (jobs: string) => estimateFrom(amount(jobs));
