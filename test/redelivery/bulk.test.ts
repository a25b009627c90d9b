import { expect, test } from "vitest";
import { parseInput } from "@/lib/api/input";
import { getBulkRun } from "@/lib/bulk/runs";
import { advanceBulkRun } from "@/lib/bulk/work";
import { db } from "@/lib/db/client";
import { createDestination } from "@/lib/forwarding/destinations";
import { expectJobs } from "@/lib/polling/expect";
import { resendKind, startJobsBulk } from "@/lib/redelivery/bulk";
import { providerKind } from "@/lib/redelivery/bulk-provider";
import { type JobsBulk, jobsBulkSchema } from "@/lib/redelivery/schemas";
import { SimulatedApp } from "@/lib/simulators/app";
import { makeDue, outcomeChanges, useSimulatedSources } from "@/test/polling/support";

const simulatedSource = useSimulatedSources();

/** Runs it until it ends or has to wait. */
async function advance(id: string) {
  await db().bulkRun.update({ where: { id }, data: { wakeAt: new Date(0) } });
  await advanceBulkRun(id, [providerKind, resendKind]);
  return getBulkRun(id);
}

const run = async (request: JobsBulk) => advance((await startJobsBulk(request, "admin@example.test")).id);

test("redelivering a filter waits for the rate limit and for a 429, and asks once for each job", async () => {
  const { sim, source } = await simulatedSource();
  await Promise.all(
    Array.from({ length: 70 }, (_, index) =>
      sim.finish(sim.createJob(), index < 60 ? "failed" : "completed"),
    ),
  );
  sim.dropsRedeliveries = true;

  let state = await run({ action: "redeliver", filter: { source: source.slug, outcome: "failed" } });
  expect(state).toMatchObject({ state: "running", total: 60 });
  expect(sim.calls.length).toBeLessThan(60);

  await sim.finish(sim.createJob(), "failed");
  sim.fail(429, { times: 1 });
  while (state.state === "running") {
    await makeDue(source);
    state = await advance(state.id);
  }
  expect(state).toMatchObject({ state: "done", done: 60, tallies: { requested: 60 } });
  expect(sim.calls).toHaveLength(61);
  expect(new Set(sim.calls.map((call) => call.path)).size).toBe(60);
});

test("a selection may mix sources and unknown ids, and each job is accounted for", async () => {
  const [sume, openrouter, keyless] = [
    await simulatedSource(),
    await simulatedSource("openrouter"),
    await simulatedSource("sume", { apiKey: null }),
  ];
  sume.sim.dropsRedeliveries = true;
  const jobs = [sume, openrouter, keyless].map(({ sim, source }) => ({
    source: source.slug,
    jobId: sim.createJob({ ending: "completed" }).id,
  }));
  const state = await run({
    action: "redeliver",
    jobs: [...jobs, ...jobs, { source: sume.source.slug, jobId: "job_typo" }],
  });
  expect(state).toMatchObject({
    state: "done",
    total: 4,
    tallies: { requested: 1, polled: 1, without_a_key: 1, failed: 1 },
  });
});

test("polling the pending jobs misses none, though each leaves the filter", async () => {
  const { sim, source } = await simulatedSource();
  await expectJobs(
    Array.from({ length: 55 }, () => ({ source, jobId: sim.createJob({ ending: "completed" }).id })),
  );
  const state = await run({ action: "poll", filter: { source: source.slug, outcome: "pending" } });
  expect(state).toMatchObject({ state: "done", tallies: { polled: 55 } });
  expect(await outcomeChanges(source)).toBe(55);
});

test("a refused key ends the run with the provider's words", async () => {
  const { sim, source } = await simulatedSource("sume", { apiKey: "sume_live_wrong" });
  const jobs = Array.from({ length: 15 }, (_, index) => ({ source: source.slug, jobId: `job_${index}` }));
  expect(await run({ action: "redeliver", jobs })).toMatchObject({
    state: "failed",
    error: expect.stringContaining("401"),
  });
  expect(sim.calls.length).toBeLessThanOrEqual(4);
});

test("resending a filter queues each finished job for each destination, and counts jobs", async () => {
  const { sim, source } = await simulatedSource("sume", { apiKey: null });
  await Promise.all(Array.from({ length: 3 }, () => sim.finish(sim.createJob())));
  await expectJobs([{ source, jobId: "job_running" }]);
  const app = await SimulatedApp.start();
  for (const name of ["one", "two"]) await createDestination({ name, url: app.url, paused: true });

  const state = await run({ action: "resend", filter: { source: source.slug } });
  expect(state).toMatchObject({
    state: "done",
    total: 4,
    tallies: { queued: 3, unfinished_or_without_a_destination: 1 },
  });
  expect(await db().forward.count({ where: { sourceId: source.id, resends: 1 } })).toBe(6);
  await app.close();
});

test("a misspelt or missing filter is refused, rather than matching every job", () => {
  expect(() => parseInput(jobsBulkSchema, { action: "resend", filter: { outcom: "failed" } })).toThrow(
    "outcom",
  );
  expect(() => parseInput(jobsBulkSchema, { action: "resend" })).toThrow("either jobs or filter");
});
