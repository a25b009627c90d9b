import { expect, test, vi } from "vitest";
import { db } from "@/lib/db/client";
import { newTestJobId } from "@/lib/ingest/test-events";
import { expectJobs } from "@/lib/polling/expect";
import { pollNow } from "@/lib/polling/poll-now";
import { polling } from "@/lib/polling/poller";
import { givingUpOnUnpolled } from "@/lib/polling/unpolled";
import { watchOf } from "@/lib/polling/views";
import { updateSource } from "@/lib/sources/update";
import { claimOn, doDue } from "@/test/support/work";
import { jobOf, makeDue, outcomeChanges, pollLater, pollWhatIsDue, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

test.each([
  ["sume", "job", "canceled", "canceled"],
  ["sume", "run", "degraded", "completed"],
  ["openrouter", "video", "expired", "failed"],
  ["openrouter", "batch", "completed", "completed"],
  ["replicate", "prediction", "completed", "completed"],
  ["fal", "request", "failed", "failed"],
  ["openai", "response", "completed", "completed"],
  ["openai", "batch", "canceled", "canceled"],
] as const)(
  "%s %s: a lost webhook is made up for by a poll, and is a duplicate if it comes after all",
  async (provider, kind, ending, outcome) => {
    const { sim, source } = await simulatedSource(provider);
    const job = sim.createJob({ kind });
    await expectJobs([{ source, jobId: job.id, model: job.model }]);

    await pollLater(source);
    expect(await watchOf(source, job.id)).toMatchObject({ state: "overdue", polls: 1, lastError: null });
    expect(await db().event.count({ where: { sourceId: source.id } })).toBe(0);

    sim.end(job, ending);
    await pollLater(source);
    expect(await jobOf(source, job.id)).toMatchObject({ outcome, via: "poll", kind, duplicates: 0 });
    expect((await watchOf(source, job.id)).state).toBeNull();

    expect((await sim.deliver(job)).json.verdict).toBe("duplicate");
    expect(await jobOf(source, job.id)).toMatchObject({
      outcome,
      via: "poll",
      duplicates: 1,
      conflicting: false,
    });
    expect(await outcomeChanges(source)).toBe(1);
  },
);

test("a job waits between polls, and after the last is given up until it is expected again", async () => {
  const { sim, source } = await simulatedSource();
  const { id } = sim.createJob();
  await expectJobs([{ source, jobId: id }]);
  await pollLater(source);
  await pollWhatIsDue();
  expect(sim.calls).toHaveLength(1);

  await db().poll.updateMany({ data: { attempts: 299 } });
  await pollLater(source, 2);
  expect(sim.calls).toHaveLength(2);
  expect(await watchOf(source, id)).toMatchObject({
    state: "given_up",
    nextPollAt: null,
    lastStatus: "processing",
  });

  await expectJobs([{ source, jobId: id }]);
  expect(await watchOf(source, id)).toMatchObject({ state: "overdue", polls: 0 });
});

test("a job seen in progress is polled when overdue, and progress after the end starts no watch", async () => {
  const { sim, source } = await simulatedSource("replicate");
  const job = sim.createJob();
  const lateProgress = sim.webhook(job, { messageId: "msg_late" });
  await sim.deliver(job);
  expect((await watchOf(source, job.id)).state).toBe("pending");

  sim.end(job);
  await pollLater(source);
  await sim.send(lateProgress);
  expect(await jobOf(source, job.id)).toMatchObject({ outcome: "completed", via: "poll" });
  expect(await db().poll.count()).toBe(0);
});

test("with no key a job stays overdue, and is polled once there is one", async () => {
  const { sim, source } = await simulatedSource("sume", { apiKey: null });
  const { id } = sim.createJob({ ending: "completed" });
  await expectJobs([{ source, jobId: id }]);
  await pollLater(source);
  expect(await watchOf(source, id)).toMatchObject({ state: "overdue", nextPollAt: null, polls: 0 });

  await updateSource(source.slug, { apiKey: sim.apiKey });
  await pollWhatIsDue();
  expect((await jobOf(source, id)).outcome).toBe("completed");
});

test("a job is given up once after two days with a refused key, and a working key still finishes it", async () => {
  const { sim, source } = await simulatedSource("sume", { apiKey: "sume_revoked_0123456789abcdef" });
  const { id } = sim.createJob({ ending: "completed" });
  await expectJobs([{ source, jobId: id, pollNow: true }]);
  async function stateAfter(hours: number) {
    const passed = `${hours} hours`;
    await db().$executeRaw`
      UPDATE polls SET overdue_at = overdue_at - ${passed}::interval, due_at = due_at - ${passed}::interval,
        stalled_since = stalled_since - ${passed}::interval`;
    await db().apiBudget.updateMany({ data: { pausedUntil: null } });
    await pollWhatIsDue();
    await doDue(givingUpOnUnpolled);
    return (await watchOf(source, id)).state;
  }
  const notices = () => db().feedNotice.count({ where: { jobId: id, notice: "job.given_up" } });

  expect([await stateAfter(24), await stateAfter(23)]).toEqual(["overdue", "overdue"]);
  expect([await stateAfter(2), await stateAfter(1)]).toEqual(["given_up", "given_up"]);
  expect(await notices()).toBe(1);

  await expectJobs([{ source, jobId: id }]);
  expect([await stateAfter(47), await stateAfter(2)]).toEqual(["overdue", "given_up"]);
  expect(await notices()).toBe(2);

  await updateSource(source.slug, { apiKey: sim.apiKey });
  await pollWhatIsDue();
  expect((await jobOf(source, id)).outcome).toBe("completed");
});

test("a job that cannot be polled says why, and can be once its model is given", async () => {
  const { sim, source } = await simulatedSource("fal");
  const job = sim.createJob({ ending: "completed" });
  await expectJobs([{ source, jobId: job.id }]);
  await pollLater(source);
  expect(await watchOf(source, job.id)).toMatchObject({
    state: "given_up",
    lastError: expect.stringContaining("model"),
  });
  await expect(pollNow({ source, jobId: job.id })).rejects.toMatchObject({ code: "conflict" });
  expect(await pollNow({ source, jobId: job.id, model: job.model })).toMatchObject({
    finished: true,
    outcome: "completed",
  });
});

test("model and cost are filled in after the webhook, and the cost only once it is final", async () => {
  const { sim, source } = await simulatedSource();
  const job = sim.createJob({ costFinal: false, costUsd: 0.42 });
  await sim.finish(job);
  await pollLater(source, 2);
  expect(await jobOf(source, job.id)).toMatchObject({ model: job.model, costUsd: null });
  expect(await watchOf(source, job.id)).toMatchObject({ state: "details", polls: 2 });

  job.costFinal = true;
  await pollLater(source);
  const filled = await jobOf(source, job.id);
  expect(filled).toMatchObject({ via: "webhook", rawEvent: "job.completed", duplicates: 0 });
  expect(Number(filled.costUsd)).toBe(0.42);
  expect(await outcomeChanges(source)).toBe(1);

  await sim.deliver(job);
  await sim.finish(sim.createJob({ id: newTestJobId() }));
  expect(await db().poll.count()).toBe(0);
});

test("a polled run whose cost is not final is read again", async () => {
  const { sim, source } = await simulatedSource();
  const run = sim.createJob({ kind: "run", ending: "completed", costFinal: false });
  await pollNow({ source, jobId: run.id });
  run.costFinal = true;
  await pollLater(source);
  expect(Number((await jobOf(source, run.id)).costUsd)).toBe(0.06);
});

test("an overflowed receipt is fetched at once, and kept with its event", async () => {
  const { sim, source } = await simulatedSource();
  const run = sim.createJob({ kind: "run", overflow: true });
  await sim.finish(run);
  expect((await jobOf(source, run.id)).overflow).toBe(true);

  await vi.waitFor(async () => {
    await pollWhatIsDue();
    expect(await db().poll.count()).toBe(0);
  });
  expect(await jobOf(source, run.id)).toMatchObject({
    overflow: false,
    via: "webhook",
    outputs: [{ url: sim.mediaUrl(run) }],
  });
  const event = await db().event.findFirstOrThrow({ where: { jobId: run.id } });
  expect(JSON.parse(Buffer.from(event.pollBody!).toString()).data.id).toBe(run.id);
  expect(await outcomeChanges(source)).toBe(1);
});

test("the receipt is still kept if a redelivery has cleared the overflow first", async () => {
  const { sim, source } = await simulatedSource();
  const run = sim.createJob({ kind: "run", overflow: true });
  await sim.finish(run);
  await sim.deliver(Object.assign(run, { overflow: false }));
  await pollLater(source);
  expect(await db().event.count({ where: { jobId: run.id, pollBody: { not: null } } })).toBe(1);
});

test("a job that retention removed gets its outcome again, but is not forwarded twice", async () => {
  const { sim, source } = await simulatedSource("openrouter");
  const job = sim.createJob();
  await sim.finish(job);
  await db().job.deleteMany({ where: { jobId: job.id } });
  await db().event.updateMany({ where: { jobId: job.id }, data: { jobId: null } });
  await expectJobs([{ source, jobId: job.id }]);
  await pollLater(source);
  expect((await jobOf(source, job.id)).outcome).toBe("completed");
  expect((await watchOf(source, job.id)).state).toBeNull();
  expect(await outcomeChanges(source)).toBe(1);
});

test("an instance that has lost the source records nothing, and the next one polls the job", async () => {
  const { sim, source } = await simulatedSource();
  const { id } = sim.createJob();
  await expectJobs([{ source, jobId: id }]);
  await makeDue(source);
  await polling.run(claimOn(source.id, () => false));
  expect(sim.calls).toHaveLength(1);
  expect(await watchOf(source, id)).toMatchObject({ polls: 0, lastPollAt: null });

  await pollWhatIsDue();
  expect(await watchOf(source, id)).toMatchObject({ polls: 1, lastStatus: "processing" });
});

test("a source that never answers holds up no other", async () => {
  const [slow, quick] = [await simulatedSource(), await simulatedSource()];
  slow.sim.fail("hang");
  for (const { sim, source } of [slow, quick]) {
    const jobs = Array.from({ length: 12 }, () => sim.createJob({ ending: "completed" }));
    await expectJobs(jobs.map(({ id }) => ({ source, jobId: id })));
    await makeDue(source);
  }
  const polled = pollWhatIsDue();
  await expect.poll(() => outcomeChanges(quick.source), { timeout: 9_000 }).toBe(12);
  expect(slow.sim.calls.length).toBeLessThanOrEqual(4);
  await slow.sim.close();
  await polled;
});
