import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { db, type Queryable } from "@/lib/db/client";
import { expectJobs, expectJobsIn } from "@/lib/polling/expect";
import { polling } from "@/lib/polling/poller";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { updateSource } from "@/lib/sources/update";
import { startEngine } from "@/lib/work/engine";
import { jobOf, makeDue, outcomeChanges, useSimulatedSources } from "../polling/support";
import { LONG, TIME_LIMIT_MS } from "./scale";

const simulatedSource = useSimulatedSources();
const BATCH = 1_000;

async function rowsRead(client: Queryable): Promise<number> {
  const [{ rows }] = await client.$queryRaw<[{ rows: number }]>`
    SELECT sum(seq_tup_read + idx_tup_fetch)::int AS rows FROM pg_stat_xact_user_tables
    WHERE relname IN ('jobs', 'polls')`;
  return rows;
}

test("each batch of expected jobs reads as few rows as the first, on a history with nothing pending", {
  timeout: TIME_LIMIT_MS,
}, async () => {
  const [history, batches] = LONG ? [500_000, 50] : [10_000, 4];
  const { source } = await simulatedSource("replicate", { apiKey: null });
  // The planner goes on believing that nothing is pending, as it does until the next analysis.
  await db().$executeRaw`ALTER TABLE jobs SET (autovacuum_enabled = false)`;
  await db().$executeRaw`
    INSERT INTO jobs (source_id, job_id, created_at, updated_at, kind, outcome)
    SELECT ${source.id}, 'old_' || number, now(), now(), 'prediction', 'completed'
    FROM generate_series(1, ${history}::int) AS number`;
  await db().$executeRaw`ANALYZE jobs, polls`;

  const milliseconds: number[] = [];
  for (let batch = 0; batch < batches; batch++) {
    const jobs = Array.from({ length: BATCH }, (_, index) => ({
      source,
      jobId: `new_${batch}_${index}`,
      kind: "training",
    }));
    const startedAt = performance.now();
    const read = await db().$transaction(async (client) => {
      const before = await rowsRead(client);
      await expectJobsIn(client, jobs);
      return (await rowsRead(client)) - before;
    });
    milliseconds.push(Math.round(performance.now() - startedAt));
    // Each job is looked up three times, and its poll once.
    expect(read).toBeLessThan(4.5 * BATCH);
  }
  expect(await db().poll.count()).toBe(batches * BATCH);
  if (LONG) console.log(`Milliseconds for each batch: ${milliseconds.join(", ")}`);
});

/** Stands in front of a simulator, and passes each request on after `delay`. */
async function slowProvider(url: string, delay: () => Promise<unknown>) {
  const provider = { delay, waiting: 0 };
  const server = await listenOnLoopback(async (request, response) => {
    provider.waiting++;
    await provider.delay();
    provider.waiting--;
    const reply = await fetch(url + request.url, {
      headers: { authorization: request.headers.authorization! },
    });
    response.writeHead(reply.status, { "content-type": "application/json" }).end(await reply.text());
  });
  return Object.assign(provider, server);
}

test("a backlog at a slow provider is polled up to the rate limit, and no kind of poll starves", {
  timeout: TIME_LIMIT_MS,
}, async () => {
  const [backlog, polled, replyMs] = LONG ? [50_000, 3_000, 2_000] : [2_000, 150, 100];
  /** Half of Sume's limit. */
  const REQUESTS_A_SECOND = 40;
  const patiently = { timeout: TIME_LIMIT_MS, interval: 200 };
  const { sim, source } = await simulatedSource();
  const provider = await slowProvider(sim.url, () => sleep(replyMs));
  onTestFinished(provider.close);
  await updateSource(source.slug, { apiUrl: provider.url, apiKey: sim.apiKey });
  for (let count = 0; count < backlog; count += BATCH) {
    const jobs = Array.from({ length: BATCH }, () => sim.createJob({ ending: "completed" }));
    await expectJobs(jobs.map(({ id }) => ({ source, jobId: id })));
  }
  await makeDue(source);

  const startedAt = Date.now();
  onTestFinished(await startEngine([polling]));
  await expect.poll(() => outcomeChanges(source), patiently).toBeGreaterThan(polled);
  const seconds = (Date.now() - startedAt) / 1000;
  expect(sim.calls.length).toBeLessThanOrEqual(REQUESTS_A_SECOND * (seconds + 31));
  if (LONG) {
    const lastMinute = sim.calls.filter(({ at }) => at.getTime() > Date.now() - 60_000).length;
    console.log(`${polled} polls in ${seconds} s, with ${lastMinute} requests in the last minute`);
  }

  // Whatever falls due now must not wait for the backlog, though the provider has become slower still.
  provider.delay = () => sleep(2_000);
  const [withoutCost, overflowed] = [sim.createJob(), sim.createJob({ kind: "run", overflow: true })];
  const late = sim.createJob({ ending: "completed" });
  await Promise.all([sim.finish(withoutCost), sim.finish(overflowed)]);
  await expectJobs([{ source, jobId: late.id, pollNow: true }]);
  // At two seconds a reply, the steady rate takes this many requests at once.
  await expect.poll(() => provider.waiting, patiently).toBeGreaterThanOrEqual(2 * REQUESTS_A_SECOND);
  provider.delay = () => sleep(replyMs);
  await expect
    .poll(() => Promise.all([withoutCost, overflowed, late].map(({ id }) => jobOf(source, id))), patiently)
    .toMatchObject([{ costUsd: expect.anything() }, { overflow: false }, { outcome: "completed" }]);
  expect(await outcomeChanges(source)).toBeLessThan(polled + 1_000);
  if (LONG) console.log(`The new jobs were read after ${(Date.now() - startedAt) / 1000 - seconds} s`);
});
