import { expect, test } from "vitest";
import { parseInput } from "@/lib/api/input";
import { db } from "@/lib/db/client";
import { expectJobs, expectNamedJobs } from "@/lib/polling/expect";
import { expectRequestSchema } from "@/lib/polling/schemas";
import { watchOf } from "@/lib/polling/views";
import { updateSource } from "@/lib/sources/update";
import { jobOf, pollWhatIsDue, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

test("an expected job is pending, keeps its deadline when expected again, and is let go when its webhook comes", async () => {
  const { sim, source } = await simulatedSource("openrouter");
  const job = sim.createJob();
  const [first] = await expectJobs([{ source, jobId: job.id, model: "a guess", metadata: { order: 7 } }]);
  expect(first).toMatchObject({ outcome: "pending", metadata: { order: 7 } });
  expect(await expectJobs([{ source, jobId: job.id }])).toEqual([{ ...first, metadata: undefined }]);
  await pollWhatIsDue();
  expect(sim.calls).toEqual([]);

  await sim.finish(job);
  expect(await jobOf(source, job.id)).toMatchObject({
    outcome: "completed",
    model: job.model,
    metadata: { order: 7 },
  });
  expect((await watchOf(source, job.id)).state).toBeNull();
});

test("expecting a finished job only stores metadata and fills an empty model", async () => {
  const { sim, source } = await simulatedSource("sume", { apiKey: null });
  const job = sim.createJob();
  await sim.finish(job, "failed");
  const before = await jobOf(source, job.id);
  await expectJobs([{ source, jobId: job.id, kind: "run", model: "first", metadata: { order: 1 } }]);
  await expectJobs([{ source, jobId: job.id, model: "second" }]);
  expect(await jobOf(source, job.id)).toEqual({
    ...before,
    searchText: expect.any(String),
    revision: before.revision + 1,
    model: "first",
    metadata: { order: 1 },
  });
  expect(await db().poll.count()).toBe(0);
});

test("a job's duration counts from the app's first call, unless the job had finished or is said to be late", async () => {
  const { sim, source } = await simulatedSource("openrouter", { apiKey: null });
  const [fresh, late, finished] = [sim.createJob(), sim.createJob(), sim.createJob()];
  const tell = (jobId: string, fields = {}) => expectNamedJobs([{ source: source.slug, jobId, ...fields }]);
  await sim.finish(finished);
  await tell(fresh.id);
  await tell(late.id, { late: true });
  await expectJobs([{ source, jobId: "named_by_a_person" }]);
  const ids = [fresh.id, late.id, finished.id, "named_by_a_person"];
  for (const id of ids) await tell(id, { metadata: { again: true } });
  const [first, ...others] = await Promise.all(ids.map((id) => jobOf(source, id)));
  expect(first.expectedAt).toEqual(first.createdAt);
  expect(others.map((job) => job.expectedAt)).toEqual([null, null, null]);
});

test("an estimate keeps every digit, until the app gives another", async () => {
  const { source } = await simulatedSource();
  async function estimateAfter(fields: object) {
    await expectNamedJobs(
      [expectRequestSchema.parse({ source: source.slug, jobId: "job_a", ...fields })].flat(),
    );
    return (await jobOf(source, "job_a")).estimatedUsd?.toFixed();
  }
  expect(await estimateAfter({ estimatedUsd: "123456789.0123456789" })).toBe("123456789.0123456789");
  expect(await estimateAfter({ estimatedUsd: 0.1 * 3 })).toBe("0.3");
  expect(await estimateAfter({ model: "a" })).toBe("0.3");
  expect(await estimateAfter({ estimatedUsd: 0 })).toBe("0");
});

test("rejections that came before the job count as its retries", async () => {
  const { sim, source } = await simulatedSource();
  const job = sim.createJob({ ending: "completed" });
  await sim.deliver(job, { secret: "wrong" });
  await sim.deliver(job, { secret: "wrong" });
  await expectJobs([{ source, jobId: job.id }]);
  expect((await jobOf(source, job.id)).retries).toBe(2);
});

test("lists in any order, racing with webhooks, neither deadlock nor leave a finished job awaited", async () => {
  const { sim, source } = await simulatedSource("sume", { apiKey: null });
  const jobs = Array.from({ length: 60 }, () => sim.createJob());
  const list = jobs.map(({ id }) => ({ source, jobId: id }));
  await Promise.all([
    ...jobs.flatMap((job, index) => [sim.finish(job), expectJobs(list.slice(index, index + 1))]),
    expectJobs([...list, ...list]),
    expectJobs(list.toReversed()),
  ]);
  expect(await db().job.count({ where: { sourceId: source.id, outcome: "completed" } })).toBe(60);
  expect(await db().poll.count()).toBe(0);
});

test("a list with one bad job stores none", async () => {
  const { source } = await simulatedSource();
  const list = [
    { source, jobId: "good" },
    { source, jobId: "bad", kind: "video" },
  ];
  await expect(expectJobs(list)).rejects.toThrow("must be one of: job, run");
  expect(await db().job.count({ where: { sourceId: source.id } })).toBe(0);
});

test("waiting jobs follow a change of the source's deadline", async () => {
  const { source } = await simulatedSource();
  const [job] = await expectJobs([{ source, jobId: "job_a" }]);
  await updateSource(source.slug, { overdueAfterSeconds: source.overdueAfterSeconds - 600 });
  expect(Date.parse(job!.overdueAt!) - Date.parse((await watchOf(source, "job_a")).overdueAt!)).toBe(600_000);
});

const job = { source: "sume", jobId: "job_a" };

test.each([
  [{ source: "sume" }, /^jobId: must be text/],
  [{ ...job, jobId: ".." }, /jobId: must be 1 to 512 bytes/],
  [{ ...job, job_id: "a" }, /job_id/],
  [{ ...job, metadata: [1] }, /metadata: must be a JSON object/],
  [{ ...job, metadata: { note: "x".repeat(17_000) } }, /16 KiB/],
  [{ ...job, metadata: JSON.parse('{"a":[1e999]}') }, /send it as a string/],
  [{ ...job, estimatedUsd: -1 }, /estimatedUsd: must not be negative/],
  [[job, { ...job, jobId: 5 }], /^1\.jobId/],
  [Array(1001).fill(job), /1000 jobs at most/],
])("a bad request is refused with its cause (%#)", (body, message) => {
  expect(() => parseInput(expectRequestSchema, body)).toThrow(message);
});

test("stray spaces and letter case are forgiven", () => {
  const typed = { source: "sume", jobId: " job_a\n", kind: " Run", model: "" };
  expect(parseInput(expectRequestSchema, typed)).toEqual({ ...job, kind: "run", model: null });
});
