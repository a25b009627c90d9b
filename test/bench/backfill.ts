import { setTimeout as sleep } from "node:timers/promises";
import { Simulator } from "@/lib/simulators/simulator";
import { launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { until } from "../support/waiting";
import { type Figure, milliseconds, whole } from "./figure";
import { loadRound } from "./target";
import { newWebhook } from "./traffic";

const JOBS = 100_000;
const WEBHOOKS = { perSecond: 200, seconds: 10 };

/** Predictions as release 0.1.0 stored them. Each has a prompt and times to fill in, and one in ten an error. */
const SEED = `
  WITH prediction AS (
    SELECT (SELECT id FROM sources WHERE slug = 'replicate') AS source_id, md5(n::text) AS id, n,
      now() - n * interval '1 minute' AS at, CASE WHEN n % 10 = 0 THEN 'failed' ELSE 'succeeded' END AS status,
      CASE WHEN n % 10 = 0 THEN 'Prediction interrupted; please retry (code: PA)' END AS error
    FROM generate_series(${JOBS}, 1, -1) AS n
  ), job AS (
    INSERT INTO jobs (source_id, job_id, created_at, updated_at, outcome, raw_event, via, event_key, model, error)
    SELECT source_id, id, at, at, replace(status, 'succeeded', 'completed'), status, 'webhook', id || '#' || status,
      'acme/clip', CASE WHEN error IS NOT NULL THEN jsonb_build_object('message', error) END
    FROM prediction
  )
  INSERT INTO deliveries (id, source_id, received_at, verdict, job_id, dedupe_key, headers, body, body_size)
  SELECT gen_random_uuid(), source_id, at, 'accepted', id, id || '#' || status, '{}', body, length(body)
  FROM prediction, convert_to(json_build_object('id', id, 'status', status, 'error', error, 'logs', repeat(id, 20),
    'input', json_build_object('prompt', 'A slow flight along a rocky coast at dawn, with gulls and a lighthouse, take ' || n),
    'created_at', at - interval '30 s', 'started_at', at - interval '20 s', 'completed_at', at,
    'metrics', json_build_object('predict_time', 19.5))::text, 'UTF8') AS body`;

export async function benchBackfill(): Promise<Figure[]> {
  const [replicate, landfall] = await Promise.all([Simulator.start("replicate"), launchLandfall()]);
  const { databaseUrl } = landfall;
  const count = async (rows: string) =>
    (await query(databaseUrl, `SELECT count(*)::int FROM ${rows}`))[0].count;
  const source = { slug: "replicate", provider: "replicate", secrets: [replicate.secret], copyFiles: false };
  await landfall.api("POST", "/sources", source);
  await query(databaseUrl, SEED);
  await query(databaseUrl, "VACUUM ANALYZE");
  await until(async () => (await count("job_changes")) === 0, 120_000);

  const url = `${landfall.webhookPortUrl}/api/webhooks/replicate`;
  const target = { url, databaseUrl, webhook: () => newWebhook(replicate) };
  const sendWebhooks = () => loadRound(target, WEBHOOKS.perSecond * WEBHOOKS.seconds, WEBHOOKS);
  const alone = await sendWebhooks();

  await query(databaseUrl, "INSERT INTO fact_backfill DEFAULT VALUES");
  await until(() => count("fact_backfill WHERE before_seq IS NOT NULL"), 60_000);
  const startedAt = performance.now();
  const beside = await sendWebhooks();
  while (await count("fact_backfill")) await sleep(500);
  const seconds = (performance.now() - startedAt) / 1000;

  const filled = await count("jobs WHERE prompt LIKE 'A slow%' AND duration_seconds = 30");
  await Promise.all([landfall.stop(), replicate.close()]);
  if (filled !== JOBS) throw new Error(`Only ${filled} of ${JOBS} jobs were filled in.`);
  return [
    {
      work: `Filling in ${whole(JOBS)} jobs after the upgrade`,
      result: `${whole(seconds)} s (${whole(JOBS / seconds)}/s)`,
      goal: "under 300 s",
      met: seconds < 300,
    },
    {
      work: `p99 of ${WEBHOOKS.perSecond} webhooks a second meanwhile`,
      result: `${milliseconds(beside.p99Ms)} against ${milliseconds(alone.p99Ms)}`,
      goal: "under 250 ms",
      met: beside.p99Ms < 250,
    },
  ];
}
