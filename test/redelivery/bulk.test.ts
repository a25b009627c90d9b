import { expect, test } from "vitest";
import { parseInput } from "@/lib/api/input";
import { reportOn } from "@/lib/bulk/report";
import { getBulkRun } from "@/lib/bulk/runs";
import { db } from "@/lib/db/client";
import { createDestination } from "@/lib/forwarding/destinations";
import { requireApiAccess } from "@/lib/polling/api-access";
import { reserve } from "@/lib/polling/budget";
import { expectJobs } from "@/lib/polling/expect";
import { sourceApiOf } from "@/lib/polling/views";
import { startJobsBulk } from "@/lib/redelivery/bulk";
import { providerKind } from "@/lib/redelivery/bulk-provider";
import { resendKind } from "@/lib/redelivery/bulk-resend";
import { redeliveriesOf } from "@/lib/redelivery/list";
import { redeliver } from "@/lib/redelivery/redeliver";
import { type JobsBulk, jobsBulkSchema } from "@/lib/redelivery/schemas";
import { SimulatedApp } from "@/lib/simulators/app";
import { makeDue, outcomeChanges, useSimulatedSources } from "@/test/polling/support";
import { until } from "@/test/support/waiting";
import { advanceRun } from "../support/work";

const simulatedSource = useSimulatedSources();

/** Runs it until it ends or has to wait. */
async function advance(id: string) {
  await db().bulkRun.update({ where: { id }, data: { wakeAt: new Date(0) } });
  await advanceRun(id, [providerKind, resendKind]);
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
  expect((await db().bulkRun.findUniqueOrThrow({ where: { id: state.id } })).filter).toEqual({});
});

test("while polls use up the rate limit, each step of a run still makes one call", async () => {
  const { sim, source } = await simulatedSource("openrouter");
  const jobs = Array.from({ length: 10 }, () => ({ source: source.slug, jobId: sim.createJob().id }));
  await reserve(requireApiAccess(source), "reads", "poll", 85);
  const { id, done } = await run({ action: "poll", jobs });
  expect([done, (await advance(id)).done]).toEqual([1, 2]);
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

test.each(["redeliver", "poll"] as const)(
  "a refused key fails a %s of a single job too, and names the job",
  async (action) => {
    const { source } = await simulatedSource("sume", { apiKey: "sume_live_wrong" });
    const job = { source: source.slug, jobId: "job_1" };
    const state = await run({ action, jobs: [job] });
    expect(state).toMatchObject({ state: "failed", error: expect.stringContaining("401") });
    expect((await reportOn(state.id)).results).toEqual([
      {
        result: "failed",
        count: 1,
        jobs: [{ ...job, message: expect.stringContaining("Sume answered 401") }],
      },
    ]);
  },
);

test("the report follows each request to what came of it", async () => {
  const { sim, source } = await simulatedSource();
  sim.dropsRedeliveries = true;
  const [came, rejected, lost] = Array.from({ length: 3 }, () => sim.createJob({ ending: "completed" }));
  const jobs = [came.id, rejected.id, lost.id, "job_typo"].map((jobId) => ({ source: source.slug, jobId }));
  const { id } = await run({ action: "redeliver", jobs });
  expect((await reportOn(id)).results).toMatchObject([
    { result: "failed", count: 1, jobs: [{ jobId: "job_typo", message: expect.stringContaining("404") }] },
    { result: "waiting", count: 3 },
  ]);

  await sim.deliver(came);
  await sim.deliver(rejected, { secret: sim.newSecret() });
  await until(() => db().delivery.count({ where: { jobId: rejected.id } }));
  await db().redelivery.updateMany({ data: { requestedAt: new Date(Date.now() - 31_000) } });
  expect((await reportOn(id)).results).toMatchObject([
    { result: "arrived", count: 1, jobs: [] },
    { result: "failed", count: 1 },
    { result: "nothing_came", count: 1, jobs: [{ jobId: lost.id }] },
    { result: "rejected", count: 1, jobs: [{ jobId: rejected.id }] },
  ]);
});

test("a poll's report tells finished jobs from unfinished ones", async () => {
  const { sim, source } = await simulatedSource();
  const jobs = [sim.createJob({ ending: "failed" }), sim.createJob()].map(({ id }) => ({
    source: source.slug,
    jobId: id,
  }));
  expect((await reportOn((await run({ action: "poll", jobs })).id)).results).toMatchObject([
    { result: "polled", count: 1 },
    { result: "unfinished", count: 1, jobs: [jobs[1]] },
  ]);
});

test("a report follows the first thousand jobs, and counts the rest as they were tallied", async () => {
  const { source } = await simulatedSource("sume", { apiKey: null });
  await expectJobs(Array.from({ length: 1_100 }, (_, index) => ({ source, jobId: `job_${index}` })));
  const { id } = await run({ action: "resend", filter: { source: source.slug } });
  const [result, ...others] = (await reportOn(id)).results;
  expect([result.count, result.jobs.length, others]).toEqual([1_100, 100, []]);
  expect(await db().bulkItem.count({ where: { runId: id } })).toBe(1_000);
});

test("an id that the provider does not know is marked so, and is no problem of the source", async () => {
  const { source } = await simulatedSource();
  await expect(redeliver({ source, jobId: "job_typo" }, "admin@example.test")).rejects.toThrow("404");
  expect(await redeliveriesOf(source.id, "job_typo", { limit: 1 })).toMatchObject([
    { state: "failed", notFound: true },
  ]);
  expect((await sourceApiOf(source)).problems).toEqual([]);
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
