import { afterEach, expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { LABELS_PER_SOURCE } from "@/lib/health/counters";
import { foldEndings } from "@/lib/health/fold";
import { scrape } from "@/lib/monitoring/scrape";
import { addPrice } from "@/lib/prices/prices";
import { newPriceSchema } from "@/lib/prices/schemas";
import { deliver, SECRETS, sumeJob } from "../ingest/support";
import { useDatabase } from "../support/database";
import { clearEndings, endJobs, times } from "./support";
import { DAY, MINUTE } from "./traffic";

// Nothing runs here that would use the key.
useDatabase({
  ...SECRETS,
  LANDFALL_LOG_LEVEL: "silent",
  OPENROUTER_API_KEY: "key",
  OPENROUTER_API_URL: "http://127.0.0.1:9",
});
afterEach(clearEndings);

/** The samples that have a model, after two instances have folded at once. */
async function samples(now = Date.now()): Promise<Record<string, number>> {
  await Promise.all([foldEndings(now), foldEndings(now)]);
  const lines = (await scrape()).matchAll(/^landfall_(.+model=.+) (\S+)$/gm);
  return Object.fromEntries([...lines].map(([, name, value]) => [name, Number(value)]));
}

const CLIP = 'source="sume",model="clip"';

test("a job counts once, through duplicates, a late cost and its removal, and its estimate is kept apart", async () => {
  await addPrice(newPriceSchema.parse({ model: "clip", usd: 0.5, per: "job" }));
  const send = (id: string, event: string, payload = {}) =>
    deliver("sume", sumeJob(id, event, { model: "clip", payload }));
  await Promise.all([
    ...times(3, () => send("a", "job.completed")),
    send("b", "job.completed"),
    send("c", "job.failed"),
  ]);
  await endJobs([{ model: "clip", test: true, costUsd: 9 }]);
  const counts = {
    [`jobs_total{${CLIP},outcome="completed"}`]: 2,
    [`jobs_total{${CLIP},outcome="failed"}`]: 1,
    [`jobs_total{${CLIP},outcome="canceled"}`]: 0,
  };
  const spend = (cost: number, estimate: number) => ({
    [`cost_usd_total{${CLIP}}`]: cost,
    [`last_day_spend_usd{${CLIP},basis="cost"}`]: cost,
    [`last_day_spend_usd{${CLIP},basis="estimate"}`]: estimate,
    [`last_day_unknown_cost_jobs{${CLIP}}`]: 1,
  });
  expect(await samples()).toEqual({ ...counts, ...spend(0, 1) });

  for (const _ of [1, 2])
    await send("a", "job.completed", { usage_summary: { final: true, captured_usd_cents: 30 } });
  expect(await samples()).toEqual({ ...counts, ...spend(0.3, 0.5) });

  await db().job.deleteMany();
  expect(await samples()).toEqual({ ...counts, [`cost_usd_total{${CLIP}}`]: 0.3 });
});

test("durations are a histogram of completed jobs, with each bound inside its bucket", async () => {
  await endJobs([
    ...[0, 8, 8.001, 512, 100_000].map((seconds) => ({ model: "clip", seconds })),
    { model: "clip" },
    { model: "clip", outcome: "failed", seconds: 1 },
  ]);
  const buckets = Object.entries({ 1: 1, 4: 1, 8: 2, 16: 3, 256: 3, 512: 4, 65536: 4, "+Inf": 5 });
  expect(await samples()).toMatchObject({
    ...Object.fromEntries(
      buckets.map(([le, count]) => [`job_duration_seconds_bucket{${CLIP},le="${le}"}`, count]),
    ),
    [`job_duration_seconds_count{${CLIP}}`]: 5,
    [`job_duration_seconds_sum{${CLIP}}`]: 100_528.001,
  });
  expect(await scrape()).toContain("# TYPE landfall_job_duration_seconds histogram");
});

test("a counter never falls: a correction is taken from what follows", async () => {
  const failures = async () => (await samples())[`jobs_total{${CLIP},outcome="failed"}`];
  await endJobs([{ jobId: "a", model: "clip", outcome: "failed" }]);
  expect(await failures()).toBe(1);
  await endJobs([{ jobId: "a", model: "clip", outcome: "completed" }]);
  expect(await failures()).toBe(1);
  await endJobs(times(2, () => ({ model: "clip", outcome: "failed" })));
  expect(await failures()).toBe(2);
});

test("a job whose model a poll names is counted under that model alone", async () => {
  await endJobs(["named", "unnamed"].map((jobId) => ({ source: "openrouter", jobId })));
  await samples();
  await db().job.updateMany({ where: { jobId: "named" }, data: { model: 'a "b"\\\n' } });
  await samples();
  expect(await samples(Date.now() + MINUTE)).toMatchObject({
    'jobs_total{source="openrouter",model="a \\"b\\"\\\\\\n",outcome="completed"}': 1,
    'jobs_total{source="openrouter",model="",outcome="completed"}': 1,
  });
});

test("models beyond a source's allowance share a label, until an idle one makes room", async () => {
  const stray = (round: number) => times(80, (index) => ({ model: `${round}-${index}`, costUsd: 1 }));
  await endJobs([...stray(1), ...times(2, () => ({ model: "clip", costUsd: 1 }))]);
  await samples();
  await endJobs([...stray(2), { model: "clip", costUsd: 1 }, { source: "openrouter", model: "own" }]);
  const all = await samples();
  const others = 160 - (LABELS_PER_SOURCE - 1);
  expect(all).toMatchObject({
    [`cost_usd_total{${CLIP}}`]: 3,
    'cost_usd_total{source="sume",model="(other)"}': others,
    'last_day_spend_usd{source="sume",model="(other)",basis="cost"}': others,
    'cost_usd_total{source="openrouter",model="own"}': 0,
  });
  const labels = new Set(Object.keys(all).map((name) => /"sume",model="(.*?)"/.exec(name)?.[1]));
  labels.delete(undefined);
  expect(labels.size).toBe(LABELS_PER_SOURCE + 1);

  await endJobs([{ model: "later", costUsd: 2 }]);
  expect(await samples(Date.now() + 31 * DAY)).toMatchObject({
    'cost_usd_total{source="sume",model="later"}': 2,
  });
});
