import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { jobDetail } from "@/lib/jobs/detail";
import { pollNow } from "@/lib/polling/poll-now";
import { sourceApiOf, watchOf } from "@/lib/polling/views";
import { redeliveriesOf } from "@/lib/redelivery/list";
import { redeliver } from "@/lib/redelivery/redeliver";
import type { Source } from "@/lib/sources/source";
import { updateSource } from "@/lib/sources/update";
import { jobOf, outcomeChanges, useSimulatedSources } from "@/test/polling/support";

const simulatedSource = useSimulatedSources();

const ask = (source: Source, jobId: string) => redeliver({ source, jobId }, "admin@example.test");
const latest = async (source: Source, jobId: string) =>
  (await redeliveriesOf(source.id, jobId, { limit: 1 }))[0];
const comesTo = (source: Source, jobId: string, expected: object) =>
  expect.poll(() => latest(source, jobId), { timeout: 10_000 }).toMatchObject(expected);

test("many clicks at once make one request, whose webhook is a duplicate that changes nothing", async () => {
  const { sim, source } = await simulatedSource();
  const job = sim.createJob();
  await sim.finish(job);
  await sim.deliver(job);

  const replies = await Promise.all(Array.from({ length: 5 }, () => ask(source, job.id)));
  expect(new Set(replies.map((reply) => reply.id)).size).toBe(1);
  expect(sim.calls).toMatchObject([{ method: "POST", path: `/v1/jobs/${job.id}/webhook/redeliver` }]);
  await comesTo(source, job.id, { state: "arrived", verdict: "duplicate", method: "redeliver" });
  expect(await outcomeChanges(source)).toBe(1);

  await db().redelivery.updateMany({ data: { requestedAt: new Date(Date.now() - 5_000) } });
  await ask(source, job.id);
  await comesTo(source, job.id, { state: "arrived", id: replies[0]!.id + 1 });
  expect(await jobDetail(source.slug, job.id)).toMatchObject({ duplicates: 3, requestedDuplicates: 2 });
});

test("a run known only from a rejected delivery is rejected again, and accepted once the secret is mended", async () => {
  const { sim, source } = await simulatedSource("sume", { secrets: ["the wrong secret"] });
  const run = sim.createJob({ kind: "run", id: "an id that hides its kind" });
  await sim.finish(run);

  await ask(source, run.id);
  expect(sim.calls[0]?.path).toBe(`/v1/format-runs/${encodeURIComponent(run.id)}/webhook/redeliver`);
  await comesTo(source, run.id, { state: "rejected", reason: "signature_mismatch" });
  expect((await watchOf(source, run.id)).state).toBe("pending");

  await ask(await updateSource(source.slug, { secrets: [sim.secret] }), run.id);
  await comesTo(source, run.id, { state: "arrived", verdict: "accepted" });
  expect(await jobOf(source, run.id)).toMatchObject({ outcome: "completed", retries: 2 });
});

test("when nothing comes it says so, and a late arrival still counts", async () => {
  const { sim, source } = await simulatedSource();
  const job = sim.createJob();
  await sim.finish(job);
  sim.dropsRedeliveries = true;
  expect((await ask(source, job.id)).state).toBe("requested");

  await db().redelivery.updateMany({ data: { requestedAt: new Date(Date.now() - 31_000) } });
  expect((await latest(source, job.id))?.state).toBe("nothing_came");
  await sim.deliver(job);
  expect((await latest(source, job.id))?.state).toBe("arrived");
});

test("the provider's own error is shown and kept, and asking again at once is allowed", async () => {
  const { sim, source } = await simulatedSource();
  const job = sim.createJob({ ending: "completed" });
  sim.fail(403, { times: 1, message: `${sim.apiKey} needs jobs:write` });
  const message = "Sume answered 403: [API key] needs jobs:write (insufficient_scope)";
  await expect(ask(source, job.id)).rejects.toMatchObject({ code: "provider_error", message });
  expect(await latest(source, job.id)).toMatchObject({ state: "failed", message });
  expect((await sourceApiOf(source)).problems).toMatchObject([{ calls: "writes", failure: "forbidden" }]);

  await ask(source, job.id);
  await comesTo(source, job.id, { state: "arrived", verdict: "accepted" });
});

test("a provider with no redeliver API is polled, and the reply says so", async () => {
  const { sim, source } = await simulatedSource("openrouter");
  const job = sim.createJob();
  expect(await ask(source, job.id)).toMatchObject({
    method: "poll",
    state: "polled",
    message: expect.stringContaining("not finished"),
  });
  sim.end(job);
  expect((await ask(source, job.id)).message).toMatch(
    /^OpenRouter cannot send a webhook again.*has finished: completed/,
  );
  expect(await jobOf(source, job.id)).toMatchObject({ outcome: "completed", via: "poll" });
});

test("with no key or no API it explains, and expects the job all the same", async () => {
  const { source } = await simulatedSource("sume", { apiKey: null });
  await expect(ask(source, "job_a")).rejects.toMatchObject({
    code: "no_api_key",
    message: expect.stringContaining(`/sources/${source.slug}`),
  });
  await expect(ask((await simulatedSource("standard")).source, "job_a")).rejects.toThrow("has no API");
  await expect(pollNow({ source, jobId: "job_b" })).rejects.toMatchObject({ code: "no_api_key" });
  for (const jobId of ["job_a", "job_b"]) expect((await watchOf(source, jobId)).state).toBe("pending");
});
