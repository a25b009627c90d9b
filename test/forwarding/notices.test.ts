import fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { reportOn } from "@/lib/bulk/report";
import { replaceLinks } from "@/lib/copying/actions";
import { db } from "@/lib/db/client";
import { forwardBody } from "@/lib/forwarding/body";
import { updateDestination } from "@/lib/forwarding/destinations";
import { dueForwards } from "@/lib/forwarding/due";
import { REBASE_OUTCOME_FEED } from "@/lib/forwarding/feed-restore";
import { jobForwards } from "@/lib/forwarding/forward-list";
import { resendJob } from "@/lib/forwarding/resend";
import { FORWARD_TYPES } from "@/lib/forwarding/words";
import { receive } from "@/lib/ingest/receive";
import { newTestJobId } from "@/lib/ingest/test-events";
import { requireJob } from "@/lib/jobs/detail";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { expectJobs, expectJobsIn } from "@/lib/polling/expect";
import { giveUp } from "@/lib/polling/schedule";
import { givingUpOnUnpolled } from "@/lib/polling/unpolled";
import { watchOf } from "@/lib/polling/views";
import type { ProviderName } from "@/lib/providers/registry";
import { startJobsBulk } from "@/lib/redelivery/bulk";
import { resendKind } from "@/lib/redelivery/bulk-resend";
import { deleteJob } from "@/lib/retention/delete-job";
import { eraseJob, finishErasures, readErasure } from "@/lib/retention/erase";
import { pruneToEnd } from "@/lib/retention/prune";
import { Simulator } from "@/lib/simulators/simulator";
import { createSource } from "@/lib/sources/create";
import type { Source } from "@/lib/sources/source";
import { updateSource } from "@/lib/sources/update";
import {
  answer,
  copyWhatIsDue,
  newSource,
  retryNow,
  send,
  startHost,
  sumeJob,
  textOf,
  useCopying,
} from "../copying/support";
import { video } from "../ingest/support";
import { pollLater, pollWhatIsDue } from "../polling/support";
import { tablesHolding } from "../retention/support";
import { query } from "../support/postgres";
import { advanceRun, doDue } from "../support/work";
import { addApp, feedAfter, feedCursor, label, sendAll } from "./notice-support";

const database = useCopying();

let made = 0;
async function simulated(provider: ProviderName, fields = {}) {
  const sim = await Simulator.start(provider);
  onTestFinished(() => sim.close());
  const source = await createSource({ slug: `simulated-${++made}`, ...sim.sourceInput(), ...fields });
  async function finish(options: Parameters<Simulator["createJob"]>[0]) {
    const job = sim.createJob({ ending: "completed", ...options });
    const { headers, body } = sim.webhook(job);
    await receive(source.slug, headers, body);
    return job;
  }
  return { sim, source, finish };
}

const jobOf = async (source: Source, jobId: string) => (await requireJob(source.slug, jobId)).job;
const updatesQueued = () => db().forward.count({ where: { notice: "job.updated" } });
const listed = async (source: Source, forwarding: string) =>
  (await listJobs(jobFilterSchema.parse({ source: source.slug, forwarding }), { limit: 50 })).data.map(
    ({ jobId }) => jobId,
  );

describe("job.updated", () => {
  test("brings Sume's cost to those who ask for it, with the outcome's rank and a higher revision", async () => {
    const [app, other, released] = [await addApp(), await addApp(), await addApp({ events: undefined })];
    const { source, finish } = await simulated("sume", { copyFiles: false });
    const job = await finish({});
    await sendAll();
    await pollLater(source);
    await sendAll();

    const [first, update, ...more] = app.got();
    const { costUsd, revision } = await jobOf(source, job.id);
    expect(costUsd).toBeGreaterThan(0);
    expect(first).toMatchObject({ type: "job.completed", costUsd: null });
    expect(update).toMatchObject({
      type: "job.updated",
      outcome: "completed",
      costUsd,
      revision,
      rank: first.rank,
      raw: first.raw,
    });
    expect(revision).toBeGreaterThan(first.revision);
    expect(update.id).not.toBe(first.id);
    expect(more).toEqual([]);
    expect(other.got()).toEqual(app.got());
    expect(released.got()).toEqual([first]);
    expect((await jobForwards(source.slug, job.id, { limit: 1 })).data).toMatchObject([
      { type: "job.updated", outcome: "completed", webhookId: update.id, lastAttempt: { status: 200 } },
    ]);
  });

  test.each(["openai", "openrouter"] as const)("brings the outputs of an %s batch", async (provider) => {
    const app = await addApp();
    const { source, finish } = await simulated(provider);
    await finish({ kind: "batch" });
    await sendAll();
    await pollLater(source);
    await copyWhatIsDue();
    await sendAll();
    expect(app.got()).toMatchObject([{ outputs: [] }, { type: "job.updated" }]);
    expect(app.got()[1].outputs[0].file.state).toBe("kept");
  });

  test("is one message for 249 files, and another for replaced links, which a resend has too", async () => {
    const [app, released, source, host] = [
      await addApp(),
      await addApp({ events: undefined }),
      await newSource(),
      await startHost(),
    ];
    await send(source, sumeJob("many", ...Array.from({ length: 249 }, (_, n) => `${host.url}/${n}.png`)));
    await sendAll();
    await copyWhatIsDue();
    expect(await db().feedNotice.count({ where: { jobId: "many" } })).toBe(1);
    await sendAll();
    expect(app.got("job.updated")).toHaveLength(1);
    expect(app.got()[1].outputs.map(({ file }: any) => file.state)).toEqual(Array(249).fill("kept"));

    await replaceLinks(source.slug, "many");
    await resendJob(source.slug, "many", released.id);
    await sendAll();
    for (const [before, after] of [app.got().slice(1), released.got()]) {
      expect(after.revision).toBeGreaterThan(before.revision);
      expect(after.outputs[0].file.url).not.toBe(before.outputs[0].file.url);
      expect(await textOf(after.outputs[0].file)).toBe("/0.png");
    }
  });

  test("waits for a quiet job, longer while files are to come, and a minute at most", async () => {
    const [, source, host] = [await addApp(), await newSource(), await startHost()];
    await send(source, sumeJob("busy", `${host.url}/a.png`));
    const update = () => db().forward.findFirstOrThrow({ where: { notice: "job.updated" } });
    const waitOf = ({ dueAt, noticedAt }: { dueAt: Date; noticedAt: Date | null }) => +dueAt - +noticedAt!;
    await label(source, "busy", { n: 1 });
    expect(waitOf(await update())).toBe(3000);
    await replaceLinks(source.slug, "busy");
    expect(waitOf(await update())).toBe(10_000);
    await db().forward.updateMany({ data: { queuedAt: new Date(0) } });
    await label(source, "busy", { n: 2 });
    expect((await update()).dueAt).toEqual(new Date(60_000));
    expect(await updatesQueued()).toBe(1);
  });

  test("loses no change that is made as it is read, sent or retried", async () => {
    const [app, source] = [await addApp({ events: ["job.updated"] }), await newSource()];
    await send(source, sumeJob("raced"));
    await label(source, "raced", { n: 1 });
    await db().forward.updateMany({ data: { dueAt: new Date(0) } });
    await db().$transaction(async (client) => {
      await expectJobsIn(client, [{ source, jobId: "raced", metadata: { n: 2 } }]);
      expect((await dueForwards(app.id, [], 10)).items).toEqual([]);
    });
    await db().forward.updateMany({ data: { dueAt: new Date(0) } });
    expect((await dueForwards(app.id, [], 10)).items).toMatchObject([{ event: { metadata: '{"n": 2}' } }]);
    await label(source, "raced", { n: 3 });
    expect(await updatesQueued()).toBe(2);

    app.answer = { status: 500 };
    await sendAll();
    await label(source, "raced", { n: 4 });
    app.answer = {};
    await sendAll();
    expect(new Set(app.got().map(({ id }) => id)).size).toBe(3);
    expect(app.got().map(({ metadata }) => metadata.n)).toEqual([4, 4, 4]);
  });

  test("is not sent for repeats, retries, filling in, a new outcome, test jobs or other outcomes", async () => {
    await addApp({ outcomes: ["completed"] });
    const [source, videos, host] = [
      await newSource(),
      await newSource("openrouter"),
      await startHost({ "/a.png": answer(503) }),
    ];
    const event = sumeJob("quiet", `${host.url}/a.png`);
    await send(source, event);
    const { revision } = await jobOf(source, "quiet");
    await send(source, event);
    await send(source, event, "a wrong secret");
    expect(await jobOf(source, "quiet")).toMatchObject({ duplicates: 1, retries: 1, revision });
    await db().job.updateMany({
      where: { jobId: "quiet" },
      data: { prompt: "A fox", startedAt: new Date() },
    });
    expect((await jobOf(source, "quiet")).revision).toBe(revision + 1);
    await retryNow();
    expect((await jobOf(source, "quiet")).revision).toBe(revision + 2);

    await send(videos, video("turned", "failed", "2027-01-02T08:00:00Z"));
    await label(videos, "turned", { n: 1 });
    await send(videos, video("turned", "completed", "2027-01-02T09:00:00Z", { usage: { cost: 1 } }));
    await send(source, sumeJob(newTestJobId()));
    expect(await db().job.updateMany({ where: { test: true }, data: { costUsd: 1 } })).toEqual({ count: 1 });
    expect(await updatesQueued()).toBe(0);
  });

  test("keeps its content from erasing, which sends none and never lowers the revision", async () => {
    const [app, source, host] = [await addApp(), await newSource(), await startHost()];
    await send(source, sumeJob("erased", `${host.url}/a.png`, `${host.url}/b.png`));
    await sendAll();
    await copyWhatIsDue();
    expect(await eraseJob(source.slug, "erased")).toMatchObject({ state: "waiting" });
    expect((await jobForwards(source.slug, "erased", { limit: 1 })).data[0]).toMatchObject({ erased: false });
    await sendAll();
    const [update] = app.got("job.updated");
    expect(update).toMatchObject({ raw: { job_id: "erased" }, outputs: { length: 2 } });

    await finishErasures();
    await copyWhatIsDue();
    expect(await readErasure(source.slug, "erased")).toMatchObject({ state: "erased" });
    expect((await jobOf(source, "erased")).revision).toBeGreaterThan(update.revision);
    expect(await updatesQueued()).toBe(1);
  });

  test("holds its job from pruning until it is delivered, and pruning files sends none", async () => {
    const [, source, host] = [
      await addApp({ events: ["job.updated"] }),
      await newSource(),
      await startHost(),
    ];
    await send(source, sumeJob("job_aged", `${host.url}/a.png`));
    await copyWhatIsDue();
    const longAgo = new Date(Date.now() - 10 * 86_400_000);
    await db().job.updateMany({
      where: { jobId: "job_aged" },
      data: { createdAt: longAgo, updatedAt: longAgo },
    });
    await db().file.updateMany({ data: { keptAt: longAgo } });
    await db().retention.create({ data: { jobDays: 5, fileDays: 5 } });
    await pruneToEnd();
    expect((await jobOf(source, "job_aged")).outputs[0].file!.state).toBe("kept");

    await db().forward.updateMany({ data: { state: "delivered", isOpen: false } });
    await db().retention.updateMany({ data: { jobDays: null } });
    await pruneToEnd();
    expect((await jobOf(source, "job_aged")).outputs[0].file!.state).toBe("removed");
    expect(await updatesQueued()).toBe(1);
    await db().retention.updateMany({ data: { jobDays: 5, jobsAfterTime: null } });
    await pruneToEnd();
    expect(await db().job.count({ where: { jobId: "job_aged" } })).toBe(0);
    expect(await db().feedNotice.count({ where: { jobId: "job_aged" } })).toBe(0);
  });
});

describe("job.given_up", () => {
  test("is sent each time, by the poller or a person, and loses to the outcome that follows", async () => {
    const app = await addApp({ outcomes: ["completed"] });
    const { source, finish } = await simulated("sume");
    await label(source, "job_lost", { order: 7 });
    await pollLater(source, 5);
    await sendAll();
    await expectJobs([{ source, jobId: "job_lost" }]);
    await Promise.all([1, 2].map(() => giveUp(source.id, "job_lost", "Someone chose to stop waiting.")));
    await sendAll();
    const [first, second, ...more] = app.got();
    const givenUp = {
      type: "job.given_up",
      outcome: "pending",
      rank: 0,
      metadata: { order: 7 },
      outputs: [],
      raw: null,
      via: null,
    };
    expect([first, second, more]).toMatchObject([givenUp, givenUp, []]);
    expect(second.id).not.toBe(first.id);
    expect(second.revision).toBeGreaterThan(first.revision);

    await finish({ id: "job_lost" });
    await db().forward.updateMany({ data: { state: "pending" } });
    await sendAll();
    expect(app.got("job.completed")[0].rank).toBeGreaterThan(0);
    expect(app.got("job.given_up").slice(2)).toMatchObject([givenUp, givenUp]);
  });

  test("is sent after two days with no API key, and a later key still finds the outcome", async () => {
    const app = await addApp();
    const { sim, source } = await simulated("sume", { apiKey: null });
    const jobs = [sim.createJob({ ending: "completed" }), sim.createJob(), sim.createJob()];
    await expectJobs(jobs.map(({ id }) => ({ source, jobId: id })));
    for (const [index, hours] of [49, 49, 47].entries()) {
      const at = new Date(Date.now() - hours * 3_600_000);
      await db().poll.updateMany({ where: { jobId: jobs[index].id }, data: { overdueAt: at, dueAt: at } });
    }
    const states = () => Promise.all(jobs.map(async ({ id }) => (await watchOf(source, id)).state));
    await doDue(givingUpOnUnpolled);
    expect(await states()).toEqual(["given_up", "given_up", "overdue"]);
    await expectJobs([{ source, jobId: jobs[1].id }]);
    await doDue(givingUpOnUnpolled);
    expect(await states()).toEqual(["given_up", "overdue", "overdue"]);

    await db().poll.updateMany({ where: { jobId: jobs[1].id }, data: { dueAt: new Date(0) } });
    await doDue(givingUpOnUnpolled);
    await updateSource(source.slug, { apiKey: sim.apiKey });
    await pollWhatIsDue();
    expect(await states()).toEqual([null, "overdue", "overdue"]);
    await sendAll();
    expect(app.got("job.given_up")).toHaveLength(3);
    expect(app.got("job.completed")).toMatchObject([{ jobId: jobs[0].id }]);
  });

  test("keeps its metadata from erasing, and goes with a job that is deleted", async () => {
    const [app, source] = [await addApp(), await newSource()];
    await label(source, "job_typo", { order: "order-of-the-typo" });
    await giveUp(source.id, "job_typo", "Stop.");
    expect(await eraseJob(source.slug, "job_typo")).toMatchObject({ state: "waiting" });
    await sendAll();
    expect(app.got()).toMatchObject([{ metadata: { order: "order-of-the-typo" } }]);
    await finishErasures();

    app.answer = { body: "Closed order-of-the-typo" };
    await expectJobs([{ source, jobId: "job_typo" }]);
    await giveUp(source.id, "job_typo", "Stop.");
    await sendAll();
    await finishErasures();
    expect(app.got()).toHaveLength(2);
    expect(await tablesHolding("order-of-the-typo")).toEqual([]);
    await deleteJob(source.slug, "job_typo");
    expect(await tablesHolding("job_typo")).toEqual([]);
  });
});

test("a job's forwarding state, the filters and bulk resend take notices into account", async () => {
  const [app, source] = [
    await addApp({ events: ["job.failed", "job.updated", "job.given_up"] }),
    await newSource(),
  ];
  await expect(
    updateDestination(app.id, { events: ["job.failed"], outcomes: ["completed"] }),
  ).rejects.toThrow("would get nothing");
  await label(source, "waiting", {});
  await giveUp(source.id, "waiting", "Stop.");
  await send(source, { event: "job.failed", job_id: "failed" });
  await label(source, "failed", { n: 1 });
  await db().forward.updateMany({ where: { notice: { not: null } }, data: { state: "dead" } });
  await sendAll();
  expect(await listed(source, "dead")).toEqual(["failed", "waiting"]);
  expect((await jobOf(source, "failed")).forwarding).toEqual({ state: "dead", attempts: 1 });

  const run = await startJobsBulk(
    { action: "resend", filter: { source: source.slug, forwarding: "dead" } },
    "Someone",
  );
  await advanceRun(run.id, [resendKind]);
  expect(await resendJob(source.slug, "waiting", undefined, "pending")).toBe(1);
  await sendAll();
  expect(
    app
      .got()
      .map(({ type }) => type)
      .sort(),
  ).toEqual(["job.failed", "job.given_up", "job.updated"]);
  await label(source, "failed", { n: 2 });
  expect((await reportOn(run.id)).results).toMatchObject([{ result: "delivered", count: 2 }]);

  expect((await jobOf(source, "waiting")).forwarding).toMatchObject({ state: "delivered" });
  await send(source, sumeJob("waiting"));
  expect((await jobOf(source, "waiting")).forwarding).toBeNull();
  expect([await listed(source, "none"), await listed(source, "delivered")]).toEqual([
    ["waiting"],
    ["failed"],
  ]);
  await expect(resendJob(source.slug, "waiting")).rejects.toThrow("No destination's filters match this job");
});

test("the feed gives notices on request, as a destination gets them, from any cursor and across a restore", async () => {
  const [app, source, start] = [await addApp(), await newSource(), await feedCursor()];
  await label(source, "a", {});
  await giveUp(source.id, "a", "Stop.");
  await send(source, sumeJob("b"));
  await label(source, "b", { n: 1 });
  await send(source, { event: "job.failed", job_id: "c" });
  await label(source, "b", { n: 2 });
  const named = async (...asked: Parameters<typeof feedAfter>) =>
    (await feedAfter(...asked)).entries.map(({ type, jobId }) => `${type} ${jobId}`);
  const settleAt = (dueAt: Date) =>
    db().feedNotice.updateMany({ where: { notice: "job.updated" }, data: { dueAt } });

  await settleAt(new Date(Date.now() + 3_600_000));
  expect(await named(start, FORWARD_TYPES)).toEqual(["job.given_up a", "job.completed b", "job.failed c"]);
  expect(await named(start)).toEqual(["job.completed b", "job.failed c"]);
  const [plain, waiting] = [await feedAfter(start), await feedAfter(start, ["job.updated"])];
  await settleAt(new Date(0));
  expect(await named(start, ["job.failed", "job.updated"])).toEqual(["job.failed c", "job.updated b"]);
  await sendAll();
  expect(new Set((await feedAfter(start, FORWARD_TYPES)).entries)).toEqual(new Set(app.got()));

  await query(database.url, REBASE_OUTCOME_FEED);
  for (const { cursor } of [plain, waiting])
    expect(await named(cursor, ["job.updated"])).toEqual(["job.updated b"]);
  const { cursor } = await feedAfter(start, FORWARD_TYPES);
  await label(source, "b", { n: 3 });
  await settleAt(new Date(0));
  expect((await feedAfter(cursor, FORWARD_TYPES)).entries).toMatchObject([{ metadata: { n: 3 } }]);
});

test("whatever happens to a job, the highest rank and revision belong to its present state", async () => {
  const [app, source] = [await addApp({ concurrency: 100 }), await newSource("openrouter")];
  const step = fc.oneof(
    {
      weight: 3,
      arbitrary: fc.record({
        status: fc.constantFrom("completed", "failed"),
        hour: fc.nat(3),
        cost: fc.nat(3),
      }),
    },
    fc.constantFrom("label", "give up", "replace links"),
  );
  const content = ({ outcome, costUsd, metadata, outputs, error }: any) =>
    JSON.stringify({ outcome, costUsd, metadata, outputs, error });

  const property = fc.asyncProperty(fc.array(step, { minLength: 3, maxLength: 8 }), async (steps) => {
    const jobId = `random-${++made}`;
    await db().forward.deleteMany();
    await label(source, jobId, {});
    const messages: any[] = [];
    for (const [index, each] of steps.entries()) {
      if (each === "label") await label(source, jobId, { index });
      else if (each === "give up") await giveUp(source.id, jobId, "Stop.");
      else if (each === "replace links") await replaceLinks(source.slug, jobId);
      else {
        const data = { usage: { cost: each.cost }, unsigned_urls: [`http://127.0.0.1:1/${each.hour}.mp4`] };
        await send(source, video(jobId, each.status, `2027-01-02T0${each.hour}:00:00Z`, data));
      }
      // As if every forward so far were retried now.
      await db().forward.updateMany({ data: { dueAt: new Date(0) } });
      const { items } = await dueForwards(app.id, [], 100);
      const read = items.map(({ event }) => JSON.parse(forwardBody(event, source, event.body)).data);
      const job = await jobOf(source, jobId);
      messages.push(...read);
      if (job.outcome === "pending") continue;
      const [best] = messages.toSorted((a, b) => b.rank - a.rank || b.revision - a.revision);
      for (const { rank, revision, ...message } of messages) {
        if (rank === best.rank && revision === best.revision) expect(content(message)).toBe(content(job));
      }
    }
  });
  await fc.assert(property, { seed: 13, numRuns: 25 });
});
