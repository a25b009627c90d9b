import { expect, test } from "vitest";
import { parseInput } from "@/lib/api/input";
import { listBulkRuns } from "@/lib/bulk/runs";
import { webhookUrl } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { expectJobs } from "@/lib/polling/expect";
import {
  dismissMissedJobs,
  forgetSettledFinds,
  importMissedJobs,
  listMissedJobs,
} from "@/lib/polling/missed/finds";
import { cancelSearches, listSearches, searchKind, startSearch } from "@/lib/polling/missed/searches";
import { searchRequestSchema } from "@/lib/polling/schemas";
import { deleteSource } from "@/lib/sources/delete";
import type { Source } from "@/lib/sources/source";
import { runs } from "@/lib/work/runs";
import { doDue } from "@/test/support/work";
import { checkNow, foundIds, jobIdsOf } from "./missed-support";
import { jobOf, makeDue, pollLater, useSimulatedSources } from "./support";

const simulatedSource = useSimulatedSources();

const hoursAgo = (hours: number) => new Date(Date.now() - hours * 3_600_000);
const ended = (hours: number) => ({ ending: "completed" as const, finishedAt: hoursAgo(hours) });
const search = (source: Source, range: { from: Date; to?: Date }) => startSearch(source, range, "a test");
const searchesOf = async (source: Source) => (await listSearches(source, { limit: 10 })).data;

async function carryOn(source: Source) {
  await makeDue(source);
  await db().bulkRun.updateMany({ data: { wakeAt: new Date(0) } });
  await doDue(runs([searchKind]));
}

test.each(["sume", "replicate"] as const)(
  "a lost job of %s is labelled by the URL that it names",
  async (provider) => {
    const { sim, source } = await simulatedSource(provider);
    sim.showsWebhookUrls = true;
    const naming = (url: string) =>
      sim.createJob({ ...ended(1), webhookUrl: `${url}?customer=acme&token=hunter2` });
    const [ours, uncertain, elsewhere] = [
      webhookUrl(source.slug),
      sim.webhookUrl!,
      "https://a.test/hook",
    ].map(naming);
    await search(source, { from: hoursAgo(2) });
    await carryOn(source);
    expect(await importMissedJobs(source, { all: true })).toBe(1);
    await expectJobs([{ source, jobId: elsewhere.id }]);
    await pollLater(source);
    const jobs = await Promise.all([ours, uncertain, elsewhere].map(({ id }) => jobOf(source, id)));
    expect(jobs.map(({ outcome, metadata, expectedAt }) => [outcome, metadata, expectedAt])).toEqual([
      ["completed", { customer: "acme" }, null],
      ["completed", { customer: "acme" }, null],
      ["completed", null, null],
    ]);
  },
);

test("a search of Replicate imports what names this source, and asks about another origin", async () => {
  const { sim, source } = await simulatedSource("replicate");
  sim.showsWebhookUrls = true;
  const ours = sim.createJob({ ...ended(3), webhookUrl: webhookUrl(source.slug) });
  const uncertain = sim.createJob(ended(2));
  for (let count = 0; count < 110; count++) sim.createJob({ ...ended(1), webhookUrl: "https://a.test/hook" });
  await search(source, { from: hoursAgo(4) });
  await carryOn(source);
  expect(await searchesOf(source)).toMatchObject([{ state: "done", scanned: 112, found: 2, imported: 1 }]);
  expect(await jobIdsOf(source)).toEqual([ours.id]);
  expect((await listBulkRuns({ limit: 10 })).data).toEqual([]);

  await dismissMissedJobs(source, { all: true });
  await search(source, { from: hoursAgo(4) });
  await carryOn(source);
  expect(await foundIds(source)).toEqual([uncertain.id]);
  await sim.deliver(uncertain);
  await forgetSettledFinds();
  expect(await db().missedJob.count({ where: { sourceId: source.id } })).toBe(0);
});

test("a new search replaces the last, and stopping it or deleting its source ends it", async () => {
  const { sim, source } = await simulatedSource();
  await Promise.all([1, 2].map((hours) => search(source, { from: hoursAgo(hours) })));
  expect(await searchesOf(source)).toMatchObject([{ state: "running" }, { state: "canceled" }]);
  expect(await cancelSearches(source)).toBe(1);
  await carryOn(source);
  expect(sim.calls).toEqual([]);

  await search(source, { from: hoursAgo(1) });
  await deleteSource(source.slug);
  expect(await db().bulkRun.count({ where: { state: "running" } })).toBe(0);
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

  await search(source, { from: hoursAgo(4), to: hoursAgo(1) });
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
  await search(source, { from: hoursAgo(4) });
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

test("a search that 0.1.0 started after downtime outlasts any failure", async () => {
  const { sim, source } = await simulatedSource();
  const missed = sim.createJob(ended(2));
  const { id } = await search(source, { from: hoursAgo(5) });
  await db().missedSearch.update({ where: { id }, data: { automatic: true } });
  for (const status of [401, ...Array(11).fill(500)]) {
    sim.fail(status, { times: 1 });
    await carryOn(source);
    expect(await searchesOf(source)).toMatchObject([
      { state: "running", error: expect.stringContaining(String(status)) },
    ]);
  }
  await carryOn(source);
  expect(await foundIds(source)).toEqual([missed.id]);
});

test("a refused key ends a person's search, and a provider with no list says so", async () => {
  const { source } = await simulatedSource("sume", { apiKey: "sume_live_wrong" });
  await search(source, { from: hoursAgo(1) });
  await carryOn(source);
  expect(await searchesOf(source)).toMatchObject([
    { state: "failed", error: expect.stringContaining("401") },
  ]);

  const other = await simulatedSource("openrouter");
  await expect(search(other.source, { from: hoursAgo(1) })).rejects.toThrow("no list of jobs");
});

test.each([
  [401, "failed"],
  [429, "running"],
])("a search that starts while calls are paused by a %i says so", async (status, state) => {
  const { sim, source } = await simulatedSource();
  sim.fail(status, { retryAfterSeconds: 60 });
  await checkNow(source);
  await search(source, { from: hoursAgo(1) });
  await doDue(runs([searchKind]));
  expect(await searchesOf(source)).toMatchObject([{ state, error: expect.stringContaining(String(status)) }]);
  await cancelSearches(source);
});

test("a range may reach beyond any job, but may not be backwards or unreadable", async () => {
  const { source } = await simulatedSource();
  const started = await search(
    source,
    searchRequestSchema.parse({ from: "0000-01-01", to: "9999-12-31T23:59-12:00" }),
  );
  expect(started.from).toBe("1970-01-01T00:00:00.000Z");
  expect(() => parseInput(searchRequestSchema, { from: "2026-02-01", to: "2026-01-01" })).toThrow(
    "before to",
  );
  expect(() => parseInput(searchRequestSchema, { from: "2999-01-01" })).toThrow("in the past");
  expect(() => parseInput(searchRequestSchema, { from: "01/02/2026" })).toThrow(
    /^from: must be an ISO[^;]*$/,
  );
});
