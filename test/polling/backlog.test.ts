import { expect, test, vi } from "vitest";
import { db } from "@/lib/db/client";
import { requireApiAccess } from "@/lib/polling/api-access";
import { backfillingDetails } from "@/lib/polling/backfill";
import { noteFailure, reserve } from "@/lib/polling/budget";
import { duePolls, dueSources } from "@/lib/polling/due";
import { expectJobs } from "@/lib/polling/expect";
import { giveUp, recordPolls } from "@/lib/polling/schedule";
import { POLL_REASONS } from "@/lib/polling/schemas";
import { watchOf } from "@/lib/polling/views";
import { ProviderApiError } from "@/lib/providers/api-error";
import { doDue } from "@/test/support/work";
import { makeDue, outcomeChanges, pollWhatIsDue, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

async function overdueJobs(count: number, fields = {}) {
  const { sim, source } = await simulatedSource("sume", fields);
  const jobs = Array.from({ length: count }, () => sim.createJob());
  await expectJobs(jobs.map(({ id }) => ({ source, jobId: id })));
  await makeDue(source);
  return { sim, source, jobs, access: requireApiAccess(source) };
}

test("a refused key gets only the first few calls of a backlog", async () => {
  const { sim } = await overdueJobs(200, { apiKey: "sume_live_wrong" });
  await pollWhatIsDue();
  expect(sim.calls).toHaveLength(4);
  expect(await dueSources()).toEqual([]);
});

test("calls that fail together count as one failure", async () => {
  const { source, access } = await overdueJobs(1);
  await reserve(access, "reads", "poll");
  const error = new ProviderApiError("timeout", "No answer.");
  await Promise.all(Array.from({ length: 20 }, () => noteFailure(access, "reads", error, 10_000)));
  expect(await db().apiBudget.findMany({ where: { sourceId: source.id } })).toMatchObject([
    { failuresInARow: 1, pausedUntil: null },
  ]);
});

test("a source with no room is not due, and nothing is read for it", async () => {
  const { source, access } = await overdueJobs(1);
  expect(await dueSources()).toEqual([source.id]);
  await reserve(access, "reads", "poll", 10_000);
  expect(await dueSources()).toEqual([]);
  expect((await duePolls(source.id, [], 100)).items).toEqual([]);
});

test("with one slot free, the oldest and the newest of every reason each get turns", async () => {
  const { source } = await simulatedSource();
  const places = ["newest", "middle", "oldest"];
  await db().poll.createMany({
    data: POLL_REASONS.flatMap((reason) =>
      places.map((place, age) => ({
        sourceId: source.id,
        jobId: `${place} ${reason}`,
        reason,
        dueAt: new Date(Date.now() - (age + 1) * 60_000),
      })),
    ),
  });
  const chosen = new Set<string>();
  for (let round = 0; round < 300 && chosen.size < 8; round++) {
    for (const { jobId } of (await duePolls(source.id, [], 1)).items) chosen.add(jobId);
  }
  expect(chosen).toEqual(new Set(POLL_REASONS.flatMap((reason) => [`oldest ${reason}`, `newest ${reason}`])));
});

test("a poll is recorded neither over a row that is locked, nor over one given up meanwhile", async () => {
  const { source, jobs } = await overdueJobs(3);
  const [locked, givenUp] = jobs.map(({ id }) => id);
  const { items } = await duePolls(source.id, [], 100);
  await giveUp(source.id, givenUp, "Someone chose to stop waiting.");
  await db().$transaction(async (other) => {
    await other.$executeRaw`SELECT FROM polls WHERE job_id = ${locked} FOR UPDATE`;
    const result = { finished: false, status: "queued", retryAfterSeconds: null } as const;
    await recordPolls(
      db(),
      source.id,
      items.map((item) => ({ item, result })),
    );
    expect((await duePolls(source.id, [], 100)).items).toEqual([]);
  });
  expect(await Promise.all(jobs.map(({ id }) => watchOf(source, id)))).toMatchObject([
    { state: "overdue", polls: 0 },
    { state: "given_up", nextPollAt: null, lastError: "Someone chose to stop waiting." },
    { state: "overdue", polls: 1, lastStatus: "queued" },
  ]);
});

test("a poll that throws backs off, and the others go on", async () => {
  const { sim, source, jobs, access } = await overdueJobs(6);
  for (const job of jobs) sim.end(job);
  vi.spyOn(access.api, "poll").mockRejectedValueOnce(new TypeError("A reply that nobody foresaw."));
  await pollWhatIsDue();
  expect(await outcomeChanges(source)).toBe(5);
  expect(await db().poll.findMany()).toMatchObject([
    { attempts: 1, lastError: expect.stringContaining("log") },
  ]);
});

test("a provider's words are recorded even if Postgres cannot hold them all", async () => {
  const { sim, source, jobs } = await overdueJobs(1);
  sim.fail(500, { message: "Broken\u0000 \ud800 reply" });
  await pollWhatIsDue();
  expect(await watchOf(source, jobs[0].id)).toMatchObject({
    polls: 1,
    lastError: expect.stringContaining("Broken"),
  });
});

test("once the history has been walked for a key, there is no more of that work", async () => {
  const { source } = await simulatedSource();
  await doDue(backfillingDetails);
  expect(await backfillingDetails.dueKeys?.()).toContain(source.id);
  await db().detailBackfill.updateMany({ data: { startedAt: new Date(Date.now() - 60_000) } });
  await doDue(backfillingDetails);
  expect(await backfillingDetails.dueKeys?.()).toEqual([]);
});
