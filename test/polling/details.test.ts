import { expect, test } from "vitest";
import { type AuditNotes, takingNotes } from "@/lib/auth/audit-notes";
import { db } from "@/lib/db/client";
import { jobDetail } from "@/lib/jobs/detail";
import { expectJobs, expectNamedJobs } from "@/lib/polling/expect";
import { pollNow } from "@/lib/polling/poll-now";
import { updateSource } from "@/lib/sources/update";
import { jobOf, outcomeChanges, pollLater, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

test.each(["openai", "openrouter"] as const)(
  "%s: a batch whose requests all failed is marked once its details are read",
  async (provider) => {
    const { sim, source } = await simulatedSource(provider);
    const batch = sim.createJob({ kind: "batch", requests: { completed: 0, failed: 9 } });
    await sim.finish(batch);
    await pollLater(source);
    await sim.deliver(batch);
    expect(await jobOf(source, batch.id)).toMatchObject({
      outcome: "completed",
      degraded: true,
      error: { message: expect.stringContaining("9") },
      occurredAt: expect.any(Date),
      conflicting: false,
    });
    expect([await outcomeChanges(source), await db().poll.count()]).toEqual([1, 0]);
  },
);

test("a poll gives its finishing time to a job whose webhook had none", async () => {
  const { sim, source } = await simulatedSource();
  const job = sim.createJob();
  await sim.finish(job);
  expect((await jobOf(source, job.id)).occurredAt).toBeNull();
  await pollLater(source);
  expect((await jobOf(source, job.id)).occurredAt).toEqual(job.finishedAt);
});

test("a result that the provider has since deleted degrades only a job that never had it", async () => {
  const { sim, source } = await simulatedSource("replicate");
  const job = sim.createJob({ ending: "completed" });
  const webhook = sim.webhook(job);
  job.resultRemoved = true;
  await pollNow({ source, jobId: job.id });
  expect(await jobOf(source, job.id)).toMatchObject({ degraded: true, outputs: null });

  await sim.send(webhook);
  await pollNow({ source, jobId: job.id });
  expect(await jobOf(source, job.id)).toMatchObject({
    degraded: false,
    error: null,
    outputs: [{ url: sim.mediaUrl(job) }],
  });
});

test("a fresh link replaces an expired one, and a repeat of the old webhook does not bring that back", async () => {
  const { sim, source } = await simulatedSource("openrouter");
  const job = sim.end(sim.createJob(), "completed", new Date(Date.now() - 3 * 86_400_000));
  const webhook = sim.webhook(job);
  await sim.send(webhook);
  const expiry = async () => Date.parse((await jobDetail(source.slug, job.id)).outputs[0]!.expiresAt!);
  expect(await expiry()).toBeLessThan(Date.now());

  job.linkRenewedAt = new Date();
  await pollNow({ source, jobId: job.id });
  await sim.send(webhook);
  expect(await expiry()).toBeGreaterThan(Date.now());
});

test.each(["before", "after"])(
  "a kind given %s the webhook stands, and no expiry is assumed",
  async (when) => {
    const { sim, source } = await simulatedSource("replicate");
    const url = "https://replicate.delivery/pbxt/weights.tar";
    const send = (id: string) =>
      sim.send(
        sim.sign(
          JSON.stringify({
            id,
            status: "succeeded",
            completed_at: new Date(),
            output: { weights: url },
            urls: { get: `https://api.replicate.com/v1/predictions/${id}` },
          }),
        ),
      );
    const tell = () => expectJobs([{ source, jobId: "trained", kind: "training" }]);
    for (const step of when === "before" ? [tell, send, send] : [send, tell, send]) await step("trained");
    await send("predicted");
    expect(await jobOf(source, "trained")).toMatchObject({
      kind: "training",
      outputs: [{ url, expiresAt: null }],
    });
    expect(await jobOf(source, "predicted")).toMatchObject({
      kind: "prediction",
      outputs: [{ expiresAt: expect.any(String) }],
    });
  },
);

test("a webhook that shows its kind corrects a wrong one", async () => {
  const { sim, source } = await simulatedSource();
  const run = sim.createJob({ kind: "run" });
  await expectJobs([{ source, jobId: run.id, kind: "job" }]);
  await sim.finish(run);
  expect((await jobOf(source, run.id)).kind).toBe("run");
});

test.each(["sume", "openai"] as const)(
  "%s: jobs that came with no key are filled in once there is one, and only once",
  async (provider) => {
    const { sim, source } = await simulatedSource(provider, { apiKey: null });
    const filledIn = () => db().job.count({ where: { sourceId: source.id, model: { not: null } } });
    for (const total of [1, 2]) {
      await updateSource(source.slug, { apiKey: null });
      await sim.finish(sim.createJob());
      await pollLater(source);
      expect([await filledIn(), await db().poll.count()]).toEqual([total - 1, 0]);

      await updateSource(source.slug, { apiKey: sim.apiKey });
      await pollLater(source, 2);
      expect(await filledIn()).toBe(total);
    }
    expect(new Set(sim.calls.map(({ path }) => path)).size).toBe(sim.calls.length);
  },
);

test("jobs that a wrong account's key could not read are filled in with the next key", async () => {
  const { sim, source } = await simulatedSource();
  const job = sim.createJob();
  await sim.finish(job);
  sim.fail(404);
  await pollLater(source, 6);
  expect(await db().poll.count()).toBe(0);
  sim.mend();
  await db().detailBackfill.updateMany({ data: { fingerprint: "the earlier key's" } });
  await pollLater(source);
  expect((await jobOf(source, job.id)).model).toBe(job.model);
});

test("of two deliveries of a run, the first decides, and each keeps its own time", async () => {
  const { sim, source } = await simulatedSource();
  const times = ["2027-01-02T09:00:00.000Z", "2027-01-02T08:00:00.000Z"];
  for (const [index, outcome] of ["ok", "degraded"].entries()) {
    const error = index === 1 ? "One scene is missing" : null;
    await sim.send(
      sim.sign(
        JSON.stringify({
          run_id: "run_1",
          request_id: "run_1",
          created_at: times[index],
          outcome,
          error,
          payload: {},
        }),
      ),
    );
  }
  const job = await jobDetail(source.slug, "run_1");
  expect(job).toMatchObject({ degraded: false, error: null, occurredAt: times[0] });
  expect(job.deliveries.map(({ occurredAt }) => occurredAt)).toEqual(times.toReversed());
});

test("a repeat after a mapping is mended keeps the job's outcome, and is no conflict", async () => {
  const mapping = (meaning: string) => ({ settings: { outcomes: { "render.error": meaning } } });
  const { sim, source } = await simulatedSource("standard", mapping("completed"));
  const send = (id: string) => sim.send(sim.sign(JSON.stringify({ type: "render.error", data: { id } })));
  await send("before");
  await updateSource(source.slug, mapping("failed"));
  for (const id of ["before", "after"]) await send(id);
  expect(await jobOf(source, "before")).toMatchObject({
    outcome: "completed",
    conflicting: false,
    duplicates: 1,
  });
  expect((await jobOf(source, "after")).outcome).toBe("failed");
});

test("a refused poll that creates a job is a change to audit, and expecting it again is none", async () => {
  const { source } = await simulatedSource("sume", { apiKey: null });
  async function notesOf(work: () => Promise<unknown>) {
    const notes: AuditNotes = { changes: [], effects: [] };
    await takingNotes(notes, work);
    return notes;
  }
  const refused = () =>
    expect(pollNow({ source, jobId: "job_1" })).rejects.toMatchObject({ code: "no_api_key" });
  expect(await notesOf(refused)).toMatchObject({ changed: true, effects: ["Created an expected job"] });
  expect((await notesOf(refused)).changed).toBeUndefined();
  expect((await notesOf(() => expectNamedJobs([{ source: source.slug, jobId: "job_1" }]))).changed).toBe(
    false,
  );
});
