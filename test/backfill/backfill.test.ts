import { subDays } from "date-fns/subDays";
import { subSeconds } from "date-fns/subSeconds";
import { afterEach, expect, test } from "vitest";
import { BATCH_JOBS, nextBatch } from "@/lib/backfill/batch";
import { fillIn } from "@/lib/backfill/fill";
import { backfillingFacts, fillInNextBatch } from "@/lib/backfill/work";
import { db } from "@/lib/db/client";
import { createDestination } from "@/lib/forwarding/destinations";
import { receive } from "@/lib/ingest/receive";
import { requireApiAccess } from "@/lib/polling/api-access";
import { pollJob } from "@/lib/polling/poll-job";
import { PROVIDER_NAMES } from "@/lib/providers/registry";
import { eraseJob } from "@/lib/retention/erase";
import { setAges } from "@/lib/retention/policy";
import { pruneToEnd } from "@/lib/retention/prune";
import type { Simulator } from "@/lib/simulators/simulator";
import type { SimulatedJob } from "@/lib/simulators/types";
import type { Source } from "@/lib/sources/source";
import { jobOf, useSimulatedSources } from "../polling/support";
import { doDue } from "../support/work";

const simulatedSource = useSimulatedSources();
afterEach(async () => {
  await db().$transaction([
    db().job.deleteMany(),
    db().retention.deleteMany(),
    db().factBackfill.deleteMany(),
  ]);
});

const START = { id: 1, beforeTime: null, beforeSeq: null };
const prompt = "A kite over the sea";

async function delivered(
  { sim, source }: { sim: Simulator; source: Source },
  fields: Partial<SimulatedJob> = {},
  at = new Date(),
) {
  const job = sim.createJob({
    ending: "completed",
    createdAt: subSeconds(at, 30),
    finishedAt: at,
    ...fields,
  });
  const { headers, body } = sim.webhook(job, { at });
  expect((await receive(source.slug, headers, body, at)).body).toMatchObject({ verdict: "accepted" });
  return job;
}

/** Leaves the stored jobs as release 0.1.0 stored them, and the walk as the upgrade leaves it. */
async function forgetFacts(): Promise<void> {
  await db().$executeRaw`
    UPDATE jobs SET prompt = NULL, submitted_at = NULL, started_at = NULL, ended_at = NULL, compute_seconds = NULL,
      error = error - 'category' - 'retryable'`;
  await db().$transaction([db().factBackfill.deleteMany(), db().factBackfill.create({ data: {} })]);
}

const allJobs = () => db().job.findMany({ omit: { revision: true }, orderBy: { seq: "asc" } });
const withPrompt = () => db().job.count({ where: { prompt: { not: null } } });

test("a new installation has nothing to fill in", async () => {
  expect(await backfillingFacts.dueKeys!()).toEqual([]);
});

test("every provider's jobs become what they would be if they arrived today", async () => {
  for (const name of PROVIDER_NAMES) {
    const world = await simulatedSource(name);
    const { sim, source } = world;
    for (const fields of [
      {},
      { ending: "failed", cause: "content_policy", error: "It was not made." },
    ] as const) {
      await delivered(world, { ...fields, queuedSeconds: 4 });
      // Of fal's two replies only the result is kept.
      if (!source.provider.api || name === "fal") continue;
      const { id, kind } = sim.createJob({
        ending: "completed",
        createdAt: subSeconds(new Date(), 9),
        ...fields,
      });
      const now = new Date();
      await db().job.create({
        data: { sourceId: source.id, jobId: id, kind, createdAt: now, updatedAt: now },
      });
      await pollJob(requireApiAccess(source), id);
    }
    if (name === "replicate") await delivered(world, { ending: null, finishedAt: null });
  }
  const today = await allJobs();
  expect(today.filter((job) => job.via === "poll" && job.durationSeconds).length).toBeGreaterThan(4);
  await forgetFacts();
  await doDue(backfillingFacts);
  expect(await allJobs()).toEqual(today);
  expect(await backfillingFacts.dueKeys!()).toEqual([]);
});

test("a job whose bodies are gone gets a category from its stored error", async () => {
  const world = await simulatedSource("openrouter");
  const failed = await delivered(world, { ending: "failed", cause: "rate_limited" });
  const expired = await delivered(world, { ending: "expired" });
  await forgetFacts();
  await db().job.updateMany({
    where: { jobId: expired.id },
    data: { error: { message: "It did not settle" } },
  });
  await db().delivery.updateMany({ data: { body: null } });
  await doDue(backfillingFacts);
  expect((await jobOf(world.source, failed.id)).error).toEqual({
    message: failed.error,
    category: "rate_limited",
    retryable: true,
  });
  expect((await jobOf(world.source, expired.id)).error).toMatchObject({ category: "timeout" });
});

test("a rejected delivery that names a job is not believed", async () => {
  const world = await simulatedSource("replicate");
  const job = await delivered(world, { prompt: "" });
  expect((await world.sim.deliver({ ...job, prompt }, { secret: world.sim.newSecret() })).status).toBe(401);
  await forgetFacts();
  await doDue(backfillingFacts);
  expect(await jobOf(world.source, job.id)).toMatchObject({ prompt: null, durationSeconds: 30 });
});

test("nothing comes back to a job that is erased, or given another error, after its bodies were read", async () => {
  const world = await simulatedSource("replicate");
  const [before, meanwhile, changed] = await Promise.all(
    [1, 2, 3].map(() => delivered(world, { ending: "failed" })),
  );
  await forgetFacts();
  await eraseJob(world.source.slug, before.id);
  const batch = await nextBatch(START);
  await eraseJob(world.source.slug, meanwhile.id);
  const error = { message: "Another", category: "unknown" };
  await db().job.updateMany({ where: { jobId: changed.id }, data: { error } });
  expect(await fillIn(batch)).toBe(true);
  for (const { id } of [before, meanwhile]) {
    expect(await jobOf(world.source, id)).toMatchObject({ prompt: null, error: null, submittedAt: null });
  }
  expect(await jobOf(world.source, changed.id)).toMatchObject({ prompt, error });
});

test("a job past the age for bodies gets its times but no prompt, even if the age is set after the reading", async () => {
  const world = await simulatedSource("replicate");
  const old = await delivered(world, {}, subDays(new Date(), 8));
  const recent = await delivered(world, {}, subDays(new Date(), 6));
  await forgetFacts();
  const batch = await nextBatch(START);
  await setAges({ bodyDays: 7 });
  await pruneToEnd();
  await fillIn(batch);
  expect(await jobOf(world.source, old.id)).toMatchObject({ prompt: null, durationSeconds: 30 });
  expect(await jobOf(world.source, recent.id)).toMatchObject({ prompt, durationSeconds: 30 });
});

test("it goes on from where it stopped, waits for no locked job and misses none, also on two instances", async () => {
  const world = await simulatedSource("replicate");
  const at = new Date();
  const jobs = await Promise.all(Array.from({ length: BATCH_JOBS + 20 }, () => delivered(world, {}, at)));
  await forgetFacts();
  await fillInNextBatch();
  expect(await withPrompt()).toBe(BATCH_JOBS);

  const position = await db().factBackfill.findFirstOrThrow();
  const rest = await nextBatch(position);
  expect(rest).toHaveLength(20);
  await db().$transaction(async (client) => {
    await client.$executeRaw`SELECT FROM jobs WHERE job_id = ${rest[3].jobId} FOR UPDATE`;
    expect(await fillInNextBatch()).toBe(true);
  });
  expect(await db().factBackfill.findFirst()).toEqual(position);

  await Promise.all([doDue(backfillingFacts), doDue(backfillingFacts)]);
  expect([await withPrompt(), await db().factBackfill.count()]).toEqual([jobs.length, 0]);
});

test("large bodies make short batches", async () => {
  const world = await simulatedSource("replicate");
  for (let count = 0; count < 3; count++) await delivered(world, { prompt: "kite ".repeat(500_000) });
  await forgetFacts();
  expect(await nextBatch(START)).toHaveLength(2);
  await doDue(backfillingFacts);
  expect(await withPrompt()).toBe(3);
});

test("an app that asks for updates is sent none", async () => {
  const world = await simulatedSource("replicate");
  const { id } = await delivered(world, { ending: "failed" });
  await createDestination({ name: "App", url: world.sim.url, events: ["job.updated"] });
  const told = async () => [
    await db().forward.count(),
    await db().feedNotice.count({ where: { jobId: id } }),
  ];
  await forgetFacts();
  await doDue(backfillingFacts);
  expect([await withPrompt(), await told()]).toEqual([1, [0, 0]]);
  await db().job.updateMany({ data: { costUsd: 1 } });
  expect(await told()).toEqual([1, 1]);
});
