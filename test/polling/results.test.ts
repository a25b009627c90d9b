/** What each provider's less usual endings come to, from the webhook or the poll through to the stored job. */
import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { expectJobs } from "@/lib/polling/expect";
import { watchOf } from "@/lib/polling/views";
import { updateSource } from "@/lib/sources/update";
import { jobOf, pollLater, pollWhatIsDue, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

test("fal's crashed jobs fail, and do not pause their source", async () => {
  const { sim, source } = await simulatedSource("fal");
  const modelFailure = { status: 500, errorType: "runner_server_error" };
  const jobs = Array.from({ length: 6 }, () => sim.createJob({ ending: "failed", modelFailure }));
  await expectJobs(jobs.map(({ id, model }) => ({ source, jobId: id, model })));
  await pollLater(source);
  for (const { id } of jobs) {
    expect(await jobOf(source, id)).toMatchObject({
      outcome: "failed",
      error: { code: "runner_server_error" },
    });
  }
  expect(await db().apiBudget.findMany({ where: { sourceId: source.id } })).toMatchObject([
    { problem: null, pausedUntil: null },
  ]);
});

test("a fal job that a poll finds canceled takes its late webhook as a duplicate", async () => {
  const { sim, source } = await simulatedSource("fal");
  const job = sim.createJob({ ending: "canceled" });
  await expectJobs([{ source, jobId: job.id, model: job.model }]);
  await pollLater(source);
  expect((await sim.deliver(job)).json.verdict).toBe("duplicate");
  expect(await jobOf(source, job.id)).toMatchObject({ outcome: "canceled", conflicting: false });
});

test.each(["openrouter", "openai"] as const)("a batch at %s is degraded once it is read", async (name) => {
  const { sim, source } = await simulatedSource(name);
  const batch = sim.createJob({ kind: "batch", requests: { completed: 0, failed: 9 } });
  await sim.finish(batch);
  await pollLater(source);
  const job = await jobOf(source, batch.id);
  expect(job).toMatchObject({
    outcome: "completed",
    degraded: true,
    error: { message: expect.stringContaining("9 of 9 requests failed") },
  });
  // At OpenRouter the output is the batch itself, with whatever results it holds.
  expect(job.outputs ?? []).toMatchObject(name === "openrouter" ? [{ kind: "file", needsKey: true }] : []);
});

test("a prediction that is first read after its outputs were deleted is degraded", async () => {
  const { sim, source } = await simulatedSource("replicate");
  const { id } = sim.createJob({ ending: "completed", resultRemoved: true });
  await expectJobs([{ source, jobId: id }]);
  await pollLater(source);
  expect(await jobOf(source, id)).toMatchObject({ degraded: true, error: { code: "data_removed" } });
});

test.each([
  ["openrouter", "video", { costFinal: false }],
  ["openrouter", "batch", { costFinal: false }],
  ["sume", "job", { usageMissing: true }],
  ["sume", "run", { usageMissing: true }],
] as const)("the missing cost of a %s %s is read until it is there", async (name, kind, unsettled) => {
  const { sim, source } = await simulatedSource(name);
  const job = sim.createJob({ kind, costUsd: 0.25, ...unsettled });
  await sim.finish(job);
  await pollLater(source, 2);
  expect((await jobOf(source, job.id)).costUsd).toBeNull();

  Object.assign(job, { costFinal: true, usageMissing: false });
  await pollLater(source);
  expect(Number((await jobOf(source, job.id)).costUsd)).toBe(0.25);
  expect(await db().poll.count({ where: { sourceId: source.id } })).toBe(0);
});

test("a fal job is polled within its result's six minutes, and is neither overdue nor given up for it", async () => {
  const { sim, source } = await simulatedSource("fal");
  const [job, withoutModel] = [sim.createJob(), sim.createJob()];
  await expectJobs([
    { source, jobId: job.id, model: job.model },
    { source, jobId: withoutModel.id },
  ]);
  const { overdueAt } = await watchOf(source, job.id);
  expect(Date.parse(overdueAt!) - Date.now()).toBeGreaterThan(14 * 60_000);
  async function letSixMinutesPass() {
    await db().$executeRaw`UPDATE polls SET due_at = due_at - interval '6 min'`;
    await pollWhatIsDue();
  }

  await updateSource(source.slug, { overdueAfterSeconds: 3_600 });
  await letSixMinutesPass();
  expect(await watchOf(source, job.id)).toMatchObject({ state: "pending", lastStatus: "IN_PROGRESS" });
  expect((await watchOf(source, withoutModel.id)).state).toBe("pending");

  sim.end(job);
  await letSixMinutesPass();
  expect(await jobOf(source, job.id)).toMatchObject({ outcome: "completed", via: "poll" });
});
