import { expect, test } from "vitest";
import { parseInput } from "@/lib/api/input";
import { db } from "@/lib/db/client";
import { concerns } from "@/lib/overview/attention";
import {
  dismissMissedJobs,
  forgetArrivedFinds,
  importMissedJobs,
  listMissedJobs,
} from "@/lib/polling/missed/finds";
import { heartbeat } from "@/lib/polling/missed/heartbeat";
import { listSearches, startSearch } from "@/lib/polling/missed/searches";
import { continueSearches, searchLanes } from "@/lib/polling/missed/walk";
import { searchRequestSchema } from "@/lib/polling/schemas";
import type { Source } from "@/lib/sources/source";
import { jobOf, makeDue, outcomeChanges, pollLater, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000);
const ended = (hours: number) => ({ ending: "completed" as const, finishedAt: hoursAgo(hours) });
const foundIds = async (source: Source) =>
  (await listMissedJobs(source, { limit: 200 })).data.map((job) => job.jobId);
const searchesOf = async (source: Source) => (await listSearches(source, { limit: 10 })).data;

async function carryOn(source: Source) {
  await db().missedSearch.updateMany({ where: { sourceId: source.id }, data: { dueAt: new Date(0) } });
  await continueSearches();
  await searchLanes.idle();
}

test("a search after downtime covers the gap, once, and a short restart starts none", async () => {
  const { sim, source } = await simulatedSource();
  const missed = sim.createJob(ended(2));
  sim.createJob(ended(6));
  await heartbeat.run();
  await heartbeat.run();
  expect(await searchesOf(source)).toEqual([]);

  await db().heartbeat.updateMany({ data: { beatAt: hoursAgo(5) } });
  await Promise.all([heartbeat.run(), heartbeat.run()]);
  await carryOn(source);
  expect(await searchesOf(source)).toMatchObject([{ automatic: true, state: "done", found: 1 }]);
  expect(await foundIds(source)).toEqual([missed.id]);
  expect(await outcomeChanges(source)).toBe(0);

  await sim.deliver(missed);
  await forgetArrivedFinds();
  expect(await db().missedJob.count({ where: { sourceId: source.id } })).toBe(0);
});

test("it finds only finished webhook jobs in the range that were never seen, and imports those confirmed", async () => {
  const { sim, source } = await simulatedSource();
  const wanted = sim.createJob(ended(2));
  const slow = sim.createJob({ ...ended(3), ending: "failed", createdAt: hoursAgo(20) });
  const removed = sim.createJob(ended(2));
  await sim.deliver(removed);
  await db().job.deleteMany({ where: { jobId: removed.id } });
  await sim.deliver(sim.createJob(ended(2)));
  sim.createJob({ ...ended(2), webhookUrl: null });
  sim.createJob({ createdAt: hoursAgo(2) });
  sim.createJob(ended(0.5));
  for (let count = 0; count < 300; count++) sim.createJob(ended(100));

  await startSearch(source, { from: hoursAgo(4), to: hoursAgo(1) });
  await carryOn(source);
  expect(await searchesOf(source)).toMatchObject([{ state: "done", scanned: 100, found: 2 }]);
  expect(await foundIds(source)).toEqual([wanted.id, slow.id]);

  expect(await importMissedJobs(source, { jobIds: [wanted.id, "job_never_found"] })).toBe(1);
  expect(await dismissMissedJobs(source, { all: true })).toBe(1);
  await pollLater(source);
  expect(await jobOf(source, wanted.id)).toMatchObject({ outcome: "completed", via: "poll" });
  expect(await db().job.count({ where: { jobId: slow.id } })).toBe(0);
  expect(await foundIds(source)).toEqual([]);
});

test("it carries on from its page after a failure", async () => {
  const { sim, source } = await simulatedSource();
  for (let count = 0; count < 250; count++) sim.createJob(ended(1));
  sim.fail(500, { times: 1, path: /starting_after/ });
  await startSearch(source, { from: hoursAgo(4) });
  await carryOn(source);
  expect(await searchesOf(source)).toMatchObject([
    { state: "running", scanned: 100, error: expect.stringContaining("500") },
  ]);

  await carryOn(source);
  expect(await searchesOf(source)).toMatchObject([{ state: "done", scanned: 250, found: 250, error: null }]);
  expect(sim.calls).toHaveLength(4);
  const first = await listMissedJobs(source, { limit: 200 });
  expect((await listMissedJobs(source, { limit: 200, cursor: first.nextCursor! })).data).toHaveLength(50);
  expect(await importMissedJobs(source, { all: true })).toBe(250);
});

test("the search after downtime outlasts any failure, and shows on the Overview until it is done", async () => {
  const { sim, source } = await simulatedSource();
  const missed = sim.createJob(ended(2));
  const shown = async () => (await concerns()).filter(({ id }) => id === `missed_search:${source.id}`);
  await db().missedSearch.create({
    data: { sourceId: source.id, from: hoursAgo(5), to: new Date(), automatic: true, failures: 50 },
  });
  expect(await shown()).toHaveLength(1);
  for (const status of [401, 500]) {
    sim.fail(status, { times: 1 });
    await carryOn(source);
    expect(await shown()).toMatchObject([{ detail: expect.stringContaining(String(status)) }]);
    await makeDue(source);
  }
  await carryOn(source);
  expect(await foundIds(source)).toEqual([missed.id]);
  expect(await shown()).toEqual([]);
});

test("a refused key ends a person's search, and a provider with no list says so", async () => {
  const { source } = await simulatedSource("sume", { apiKey: "sume_live_wrong" });
  await startSearch(source, { from: hoursAgo(1) });
  await carryOn(source);
  expect(await searchesOf(source)).toMatchObject([
    { state: "failed", error: expect.stringContaining("401") },
  ]);

  const other = await simulatedSource("openrouter");
  await expect(startSearch(other.source, { from: hoursAgo(1) })).rejects.toThrow("no list of jobs");
});

test("a range may reach beyond any job, but may not be backwards or unreadable", async () => {
  const { source } = await simulatedSource();
  const search = await startSearch(
    source,
    searchRequestSchema.parse({ from: "0000-01-01", to: "9999-12-31T23:59-12:00" }),
  );
  expect(search.from).toBe("1970-01-01T00:00:00.000Z");
  expect(() => parseInput(searchRequestSchema, { from: "2026-02-01", to: "2026-01-01" })).toThrow(
    "before to",
  );
  expect(() => parseInput(searchRequestSchema, { from: "2999-01-01" })).toThrow("in the past");
  expect(() => parseInput(searchRequestSchema, { from: "01/02/2026" })).toThrow(
    /^from: must be an ISO[^;]*$/,
  );
});
