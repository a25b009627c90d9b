import { expect, test, vi } from "vitest";
import { db } from "@/lib/db/client";
import { requireApiAccess } from "@/lib/polling/api-access";
import { type Priority, reserve } from "@/lib/polling/budget";
import { expectJobs } from "@/lib/polling/expect";
import { pollNow } from "@/lib/polling/poll-now";
import { sourceApiOf, watchOf } from "@/lib/polling/views";
import { updateSource } from "@/lib/sources/update";
import { jobOf, makeDue, pollLater, pollWhatIsDue, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

async function finishedButUnheard(fields = {}) {
  const { sim, source } = await simulatedSource("sume", fields);
  const jobId = sim.createJob({ ending: "completed" }).id;
  await expectJobs([{ source, jobId }]);
  return { sim, source, jobId };
}

test("less urgent calls leave room for more urgent ones, and all together stay under the limit", async () => {
  const access = requireApiAccess((await simulatedSource()).source);
  const granted = async (priority: Priority) => {
    const waits = await Promise.all(Array.from({ length: 40 }, () => reserve(access, "writes", priority)));
    return waits.filter((wait) => wait === 0).length;
  };
  const startedAt = Date.now();
  const counts = [
    await granted("bulk"),
    await granted("poll"),
    await granted("step"),
    await granted("person"),
  ];
  for (const count of counts) expect(count).toBeGreaterThanOrEqual(10);
  // Sume allows 120 writes a minute: 51 at once, and then one a second.
  expect(counts.reduce((sum, count) => sum + count)).toBeLessThanOrEqual(
    52 + (Date.now() - startedAt) / 1000,
  );
  expect(await reserve(access, "reads", "bulk")).toBe(0);
});

test("401 pauses the source without counting against its jobs, and a new key ends the pause", async () => {
  const { sim, source, jobId } = await finishedButUnheard({ apiKey: "sume_live_wrong" });
  await pollLater(source);
  await pollWhatIsDue();
  expect(sim.calls).toHaveLength(1);
  expect(await watchOf(source, jobId)).toMatchObject({ state: "overdue", polls: 0 });
  expect((await sourceApiOf(source)).problems).toMatchObject([
    {
      failure: "unauthorized",
      ongoing: true,
      pausedUntil: expect.any(String),
      message: expect.stringContaining("not valid"),
    },
  ]);
  // A person may still try.
  await expect(pollNow({ source, jobId })).rejects.toMatchObject({ code: "provider_error" });

  const mended = await updateSource(source.slug, { apiKey: sim.apiKey });
  await pollWhatIsDue();
  expect((await jobOf(source, jobId)).outcome).toBe("completed");
  expect((await sourceApiOf(mended)).problems).toEqual([]);
});

test("429 stops every call, a person's too, for as long as the provider asks", async () => {
  const { sim, source, jobId } = await finishedButUnheard();
  sim.fail(429, { times: 1, retryAfterSeconds: 120 });
  await pollLater(source);
  await pollWhatIsDue();
  await expect(pollNow({ source, jobId })).rejects.toMatchObject({
    code: "rate_limited",
    retryAfterSeconds: expect.toSatisfy((seconds) => seconds > 100 && seconds <= 121),
  });
  expect(sim.calls).toHaveLength(1);
  expect((await watchOf(source, jobId)).polls).toBe(0);

  await pollLater(source);
  expect((await jobOf(source, jobId)).outcome).toBe("completed");
});

test.each([
  [403, "forbidden"],
  [500, "unavailable"],
  [503, "unavailable"],
  ["malformed", "malformed"],
] as const)(
  "%s is tried again later, pauses the source if it goes on, and decides nothing",
  async (fault, failure) => {
    const { sim, source, jobId } = await finishedButUnheard();
    sim.fail(fault);
    await pollLater(source);
    expect((await sourceApiOf(source)).problems).toMatchObject([
      { failure, ongoing: true, pausedUntil: null },
    ]);
    await pollLater(source, 9);
    expect((await sourceApiOf(source)).problems[0]?.pausedUntil).not.toBeNull();
    expect(await watchOf(source, jobId)).toMatchObject({ state: "overdue", polls: 10 });

    sim.mend();
    await pollLater(source);
    expect((await jobOf(source, jobId)).outcome).toBe("completed");
    expect((await sourceApiOf(source)).problems).toMatchObject([
      { failure, ongoing: false, pausedUntil: null },
    ]);
  },
);

test("a time-out is tried again later", async () => {
  const { sim, source, jobId } = await finishedButUnheard();
  sim.fail("hang");
  const { api } = requireApiAccess(source);
  const { poll } = api;
  vi.spyOn(api, "poll").mockImplementationOnce((connection, job) =>
    poll({ ...connection, timeoutMs: 50 }, job),
  );
  await pollLater(source);
  expect((await sourceApiOf(source)).problems).toMatchObject([{ failure: "timeout", ongoing: true }]);
  expect(await watchOf(source, jobId)).toMatchObject({ polls: 1, nextPollAt: expect.any(String) });
});

test("404 gives the job up after five polls, never fails it, and does not pause the source", async () => {
  const { sim, source } = await simulatedSource();
  await expectJobs([{ source, jobId: "../other?x" }]);
  await pollLater(source, 6);
  expect(sim.calls.map((call) => call.path)).toEqual(Array(5).fill("/v1/jobs/..%2Fother%3Fx/status"));
  expect(await watchOf(source, "../other?x")).toMatchObject({
    state: "given_up",
    lastError: expect.stringContaining("404"),
  });
  expect((await sourceApiOf(source)).problems).toEqual([]);
  expect(await db().event.count({ where: { sourceId: source.id } })).toBe(0);
});

test.each([
  [500, false],
  [429, false],
  [401, true],
  [403, true],
])("once nothing waits to try again, a %s is ongoing: %s", async (status, ongoing) => {
  const { sim, source } = await simulatedSource("openrouter");
  const job = sim.createJob();
  await expectJobs([{ source, jobId: job.id }]);
  sim.fail(status, { retryAfterSeconds: 60 });
  await pollLater(source);
  expect((await sourceApiOf(source)).problems).toMatchObject([{ ongoing: true }]);

  await sim.finish(job);
  await makeDue(source);
  expect((await sourceApiOf(source)).problems).toMatchObject([{ ongoing }]);
});
