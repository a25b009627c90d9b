import pg from "pg";
import { FOLD_CHANGES } from "@/lib/jobs/summaries/fold";
import type { Landfall } from "../support/landfall";
import { seedTraffic, uuidAt } from "./seed-traffic";

/** Values that a seeded history has, for requests that look for the common, the rare and the absent. */
export const SEEDED = {
  commonModel: "acme/clip-1",
  /** One job in 5,000. */
  rareModel: "northwind/sketch-preview",
  /** Used only in the oldest tenth of the history. */
  retiredModel: "legacy/frames-v0",
  commonError: "The prompt was blocked by the content policy",
  /** One job in 10,000. */
  rareError: "GPU quota exhausted in region",
  metadata: { metadataKey: "orderId", metadataValue: "order-5000" },
  /** Of 500 customers: one job in nine, one in 300, and one in 5,000. */
  customers: { common: "acme", middling: "customer-2", rare: "initech" },
  /** Reports no cost. */
  unpricedModel: "kestrel/reel-3",
};

const pick = (list: string[], random: string) =>
  `(ARRAY['${list.join("', '")}'])[1 + floor(${random} * ${random} * ${list.length})::int]`;

const VIDEO_MODELS = [
  SEEDED.commonModel,
  "acme/clip-2",
  "acme/clip-2-fast",
  "borealis/motion-xl",
  "kestrel/reel-3",
];
const SUME_MODELS = [
  "sume/image-1.0",
  "sume/video-1.0",
  "sume/avatar-1.0",
  "sume/music-1.0",
  "sume/upscale-1.0",
];
const SUBJECTS = [
  "a lighthouse",
  "a red bicycle",
  "an orchard",
  "a night train",
  "a paper boat",
  "a glacier",
];
const ERRORS = [
  SEEDED.commonError,
  "Input image unreadable",
  "Upstream timed out, request {id}",
  "Insufficient credits",
];

/** Each job's traits come from a hash of its number, so the same count gives the same history. */
const PLAN = (count: number) => `
  CREATE TEMPORARY TABLE plan ON COMMIT DROP AS
  WITH dice AS (
    SELECT n, md5(n::text) AS hash, n::float8 / ${count} AS age,
      ${[1, 2, 3, 4, 5, 6, 7].map((die) => `(hashint8extended(n, ${die}) & 1048575) / 1048576.0::float8 AS r${die}`)}
    FROM generate_series(1::bigint, ${count}) AS n
  ), traits AS MATERIALIZED (
    SELECT *, r1 < 0.6 AS is_sume, r1 < 0.08 AS is_run,
      date_trunc('milliseconds', now() - interval '90 days' * (1 - age - sin(age * 26 * pi()) / 200)) AS created_at,
      CASE WHEN r2 < 0.07 OR n % 10000 = 1 THEN 'failed' WHEN r2 < 0.09 AND r1 >= 0.08 THEN 'canceled' ELSE 'completed' END AS outcome
    FROM dice
  )
  SELECT n, created_at, outcome, is_sume, is_run, hash,
    (SELECT id FROM sources WHERE slug = CASE WHEN is_sume THEN 'sume' ELSE 'openrouter' END) AS source_id,
    CASE WHEN is_run THEN 'run_' WHEN is_sume THEN 'job_' ELSE 'gen-vid-' || 1790000000 + n * 7 || '-' END || left(hash, 20) AS job_id,
    CASE WHEN is_run THEN 'format.run.terminal' WHEN is_sume THEN 'job.' || outcome
      ELSE 'video.generation.' || replace(outcome, 'canceled', 'cancelled') END AS raw_event,
    CASE WHEN n % 5000 = 2 THEN '${SEEDED.rareModel}' WHEN is_run THEN NULL WHEN is_sume THEN ${pick(SUME_MODELS, "r3")}
      WHEN age < 0.1 AND r3 < 0.5 THEN '${SEEDED.retiredModel}' ELSE ${pick(VIDEO_MODELS, "r3")} END AS model,
    CASE WHEN n % 10000 = 1 THEN '${SEEDED.rareError}'
      WHEN outcome = 'failed' THEN replace(${pick(ERRORS, "r4")}, '{id}', 'req_7' || right(hash, 10)) END AS error,
    CASE WHEN outcome = 'completed' AND r4 > 0.03 THEN round((0.01 + r4 * r3)::numeric, 4) END AS cost_usd,
    CASE WHEN n % 5000 = 4 THEN '${SEEDED.customers.rare}' WHEN r6 < 0.11 THEN '${SEEDED.customers.common}'
      WHEN r6 < 0.95 THEN 'customer-' || 1 + floor(498 * ((r6 - 0.11) / 0.84) ^ 1.2) END AS customer,
    CASE WHEN is_sume THEN ${pick(SUBJECTS, "r7")} || ' at dawn, take ' || n % 1000 END AS prompt,
    created_at - (5 + 400 * r7 * r7 * (0.2 + r3)) * interval '1 s' AS submitted_at,
    is_run AND outcome = 'completed' AND r4 < 0.1 AS degraded,
    (r5 < 0.03)::int AS duplicates, CASE WHEN r5 > 0.995 THEN 2 ELSE 0 END AS retries
  FROM traits;
  ALTER TABLE plan ALTER job_id TYPE text COLLATE "C"`;

const KEY = "job_id || CASE WHEN is_sume THEN '' ELSE '-' || split_part(raw_event, '.', 3) END";

const deliveryId = (copy: string) =>
  uuidAt(`created_at + ${copy} * interval '1 millisecond'`, "right(hash, 15)");

const INSERTS = `
  INSERT INTO jobs (source_id, job_id, created_at, updated_at, kind, outcome, raw_event, via, occurred_at, event_key,
    event_rank, outcome_key, degraded, conflicting, model, outputs, error, cost_usd, metadata, url_metadata,
    prompt, submitted_at, started_at, ended_at, outcome_arrived_at, output_count, duplicates, retries)
  SELECT source_id, job_id, created_at, created_at, CASE WHEN is_run THEN 'run' WHEN is_sume THEN 'job' ELSE 'video' END,
    outcome, raw_event, 'webhook', created_at, ${KEY}, 2::numeric ^ 51, ${KEY}, degraded, n % 20000 = 3, model,
    CASE WHEN outcome = 'completed' THEN jsonb_build_array(jsonb_build_object(
      'url', 'https://media.example.test/' || hash, 'kind', 'file', 'expiresAt', NULL, 'needsKey', false)) END,
    CASE WHEN error IS NOT NULL THEN jsonb_build_object('message', error, 'category', CASE left(error, 3)
      WHEN 'The' THEN 'content_policy' WHEN 'Inp' THEN 'invalid_input' WHEN 'Ups' THEN 'timeout' ELSE 'billing' END) END,
    CASE WHEN model IS DISTINCT FROM '${SEEDED.unpricedModel}' THEN cost_usd END, nullif(metadata, '{}'), metadata,
    prompt, submitted_at, submitted_at + (created_at - submitted_at) / 4, created_at, created_at,
    CASE WHEN outcome = 'completed' THEN 1 END, duplicates, retries
  FROM plan, jsonb_strip_nulls(jsonb_build_object('customer', customer,
    'orderId', CASE WHEN n % 5 = 0 THEN 'order-' || n END, 'plan', CASE WHEN n % 5 = 0 THEN 'team' END)) AS metadata
  ORDER BY n;

  INSERT INTO events (source_id, dedupe_key, job_id, raw_event, outcome, occurred_at, received_at, delivery_id)
  SELECT source_id, ${KEY}, job_id, raw_event, outcome, created_at, created_at, ${deliveryId("0")} FROM plan ORDER BY 1, job_id;

  INSERT INTO deliveries (id, source_id, received_at, verdict, job_id, dedupe_key, raw_event, headers, body, body_size)
  SELECT ${deliveryId("copy")}, source_id, created_at + copy * interval '1 millisecond',
    CASE copy WHEN 0 THEN 'accepted' ELSE 'duplicate' END, job_id, ${KEY}, raw_event,
    '{"content-type":"application/json"}', body, length(body)
  FROM plan, generate_series(0, duplicates) AS copy,
    convert_to(format('{"event":"%s","job_id":"%s"}', raw_event, job_id), 'UTF8') AS body`;

async function seed(databaseUrl: string, count: number, more?: string): Promise<void> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  try {
    await client.query(`BEGIN; SET LOCAL work_mem = '256MB'; SET LOCAL maintenance_work_mem = '512MB';
      SELECT pg_advisory_xact_lock(hashtext('job_summaries'))`);
    // Building an index at the end is several times quicker than growing it row by row.
    const { rows: indexes } = await client.query(`
      SELECT indexname, indexdef FROM pg_indexes WHERE schemaname = current_schema()
      AND tablename IN ('jobs', 'events', 'deliveries', 'forwards', 'files') AND indexname NOT LIKE '%pkey'`);
    await client.query(`DROP INDEX ${indexes.map((index) => `"${index.indexname}"`)}`);
    await client.query(PLAN(count));
    await client.query(INSERTS);
    if (more) await client.query(more);
    for (const { indexdef } of indexes) await client.query(indexdef);
    while ((await client.query(FOLD_CHANGES)).rows[0].taken > 0);
    await client.query("COMMIT");
    await client.query("VACUUM ANALYZE");
  } finally {
    await client.end();
  }
}

/**
 * Fills a started Landfall's database with 90 days of finished jobs from the two built-in sources, with their
 * metadata, events, deliveries and summaries. Bodies are short stand-ins. Call it once for a database.
 */
export const seedJobs = (databaseUrl: string, count: number) => seed(databaseUrl, count);

/** The same jobs, with a destination, forwards, file rows, rejections and the feed, as an install in use has them. */
export async function seedHistory(
  { api, url, databaseUrl }: Pick<Landfall, "api" | "url" | "databaseUrl">,
  count: number,
): Promise<void> {
  // It asks for none of the benchmarks' own webhooks, so they cost what they do on a new database.
  const destination = { name: "Shop", url: `${url}/unused`, events: ["job.given_up"] };
  const { status, body } = await api("POST", "/destinations", destination);
  if (status >= 300) throw new Error(`The destination was refused: ${JSON.stringify(body)}`);
  await seed(databaseUrl, count, seedTraffic(body.id, count));
}
