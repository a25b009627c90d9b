import { randomUUID } from "node:crypto";
import fc from "fast-check";
import { afterEach, expect, test } from "vitest";
import { createChannel } from "@/lib/alerts/channels";
import { listAlerts } from "@/lib/alerts/list";
import { sendingAlerts } from "@/lib/alerts/outbox";
import { reviewAlerts } from "@/lib/alerts/review";
import { db } from "@/lib/db/client";
import { foldEndings, foldingEndings } from "@/lib/health/fold";
import { modelHealth } from "@/lib/health/health";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { concerns, dismissConcern } from "@/lib/overview/attention";
import { SimulatedApp } from "@/lib/simulators/app";
import { deliver, SECRETS, sumeJob } from "../ingest/support";
import { useDatabase } from "../support/database";
import { doDue } from "../support/work";
import { clearEndings, type Ending, endJobs, times } from "./support";
import { CHECK_EVERY_MS, DAY, HOUR, MINUTE, SECOND, seededRandom } from "./traffic";

useDatabase({
  ...SECRETS,
  LANDFALL_LOG_LEVEL: "silent",
  LANDFALL_DASHBOARD_URL: "https://landfall.example.test",
});
afterEach(clearEndings);

const titles = async () => (await concerns()).map(({ title }) => title);
const statuses = async (now?: number) =>
  Object.fromEntries((await modelHealth(now)).models.map(({ model, status }) => [model, status]));

async function check(now = Date.now()) {
  await foldEndings(now);
  await reviewAlerts(now);
}

test("60 of 60 failing needs attention at the next check, model by model, and links to those jobs", async () => {
  const model = "a&b=c <!channel>|\n@here";
  const error = { message: "Refused", public_reason: "content_policy" };
  const fail = (count: number, extra: object) =>
    Promise.all(
      times(count, () => deliver("sume", sumeJob(randomUUID(), "job.failed", { error, ...extra }))),
    );
  await Promise.all([fail(60, { model }), fail(10, {}), fail(9, { model: "handful" })]);
  const slack = await SimulatedApp.start();
  await createChannel({ name: "Slack", url: slack.url, format: "slack" });

  const now = Date.now();
  await Promise.all(times(3, () => reviewAlerts(now)));
  await doDue(sendingAlerts).finally(() => slack.close());
  const [unnamed, named, ...others] = (await concerns()).sort((a, b) => a.title.localeCompare(b.title));
  expect(others).toEqual([]);
  expect(unnamed.title).toBe("Jobs with no model are failing at sume");
  expect(named.title).toBe("Model a&b=c <!channel>| @here is failing at sume");
  expect(named.detail).toMatch(/^60 of 60 jobs failed in the last .*\. Most common error: content policy\.$/);
  for (const [{ path }, count] of [
    [unnamed, 10],
    [named, 60],
  ] as const) {
    const filter = jobFilterSchema.parse(Object.fromEntries(new URLSearchParams(path.split("?")[1])));
    expect((await listJobs(filter, { limit: 100 })).data).toHaveLength(count);
  }
  const texts = slack.accepted.map(({ json }) => (json as any).text);
  expect(texts).toHaveLength(2);
  for (const text of texts) expect(text).toMatch(/^[^<\n]+\n[^<\n]+\n<https:[^<>|\s]+\|Open in Landfall>$/);

  expect(await dismissConcern(named.id)).toEqual({ dismissed: true });
  await fail(1, { model });
  await check();
  expect(await titles()).toEqual([unnamed.title]);
  expect(await statuses()).toEqual({ [model]: "failing", null: "failing", handful: "few_jobs" });
});

test("a job counts when it ended, whatever the provider's clock says, and old jobs are no outage", async () => {
  const now = Date.now();
  const cases: Record<string, [Partial<Ending>, boolean]> = {
    "expected an hour before": [{ createdAt: now - HOUR }, true],
    "clock an hour ahead": [{ endedAt: now + HOUR }, true],
    "clock ten minutes behind": [{ endedAt: now - 10 * MINUTE }, true],
    "polled just after its end": [{ via: "poll", endedAt: now - MINUTE }, true],
    "polled, clock ahead": [{ via: "poll", endedAt: now + DAY }, true],
    imported: [{ via: "poll", endedAt: now - HOUR }, false],
    "imported, with no time": [{ via: "poll" }, false],
    "redelivered a day later": [{ endedAt: now - DAY }, false],
    canceled: [{ outcome: "canceled" }, false],
    tests: [{ test: true }, false],
  };
  await endJobs(
    Object.entries(cases).flatMap(([model, [facts]]) =>
      times(12, () => ({ model, outcome: "failed", at: now, ...facts })),
    ),
  );
  await check(now + 10 * MINUTE);
  const expected = Object.keys(cases).filter((model) => cases[model][1]);
  expect((await titles()).sort()).toEqual(
    expected.map((model) => `Model ${model} is failing at sume`).sort(),
  );
  expect((await modelHealth(now + 16 * MINUTE)).models.filter((each) => each.now.jobs > 0)).toEqual([]);
});

test("an alert follows jobs whose model or time is learned later", async () => {
  await endJobs(times(24, (index) => ({ jobId: `job-${index}`, outcome: "failed" })));
  await check();
  expect(await titles()).toEqual(["Jobs with no model are failing at sume"]);
  await db().job.updateMany({ data: { model: "named" } });
  await check(Date.now() + SECOND);
  expect(await titles()).toEqual(["Model named is failing at sume"]);
  await db().job.updateMany({ data: { endedAt: new Date(Date.now() - DAY) } });
  await check(Date.now() + 2 * SECOND);
  expect(await titles()).toEqual([]);
});

test("a busy model's outage reaches a channel within two minutes, never becomes usual, and clears once", async () => {
  const channel = await SimulatedApp.start();
  await createChannel({ name: "Plain", url: channel.url });
  const random = seededRandom(13);
  // On the hour, so that the jobs fall in the same slots in every run.
  let now = Math.floor(Date.now() / HOUR) * HOUR - 7 * DAY;
  async function pass(ms: number, jobs: number, failureRate: number) {
    const outcome = () => (random() < failureRate ? "failed" : "completed");
    await endJobs(times(jobs, () => ({ model: "busy", at: now + random() * ms, outcome: outcome() })));
    now += ms;
    await check(now);
    await doDue(sendingAlerts);
    return channel.accepted.map(({ json }) => json.type);
  }
  const health = async () => (await modelHealth(now)).models[0];

  expect(await pass(HOUR, 1800, 0.2)).toEqual([]);
  for (let turn = 0; turn < 6; turn++) await pass(CHECK_EVERY_MS, 5, 1);
  expect(channel.accepted[0].json.data.detail).toMatch(/in the last (minute|2 minutes)\. Usually \d\d% fail/);
  expect(await health()).toMatchObject({ status: "failing", failingSince: expect.any(String) });
  expect((await health()).now.failureRate).toBeLessThan(0.3);

  const { usual } = await health();
  for (let day = 0; day < 4; day++) await pass(DAY, 500, 1);
  expect(await pass(5 * HOUR, 0, 1)).toEqual(["alert.started"]);
  expect(await health()).toMatchObject({ status: "failing", usual, now: { jobs: 0 } });
  expect(await db().recentEnding.count()).toBeLessThan(110);

  await pass(5 * MINUTE, 150, 1);
  for (let minute = 0; minute < 4; minute++) await pass(MINUTE, 30, 0.2);
  expect(await health()).toMatchObject({ status: "recovered", failingSince: null });
  expect(await pass(20 * MINUTE, 600, 0.2)).toEqual(["alert.started", "alert.cleared"]);
  expect((await listAlerts({ limit: 10 })).data).toHaveLength(1);
  expect(await health()).toMatchObject({ status: "normal", usual: { failureRate: expect.closeTo(0.2, 1) } });
  await channel.close();
});

test("each model is told in a word, with those in trouble first", async () => {
  const now = Date.now();
  const jobs = (model: string, count: number, facts: (index: number) => Partial<Ending>) =>
    times(count, (index) => ({ model, at: now, seconds: 20 + (index % 10), ...facts(index) }));
  const failing = (every: number) => (index: number) => ({ outcome: index % every ? "completed" : "failed" });
  const known = [
    "steady",
    "slow",
    "slow tail",
    "one slow job",
    "shaky",
    "shaky and slow",
    "two jobs",
    "idle",
  ];
  await endJobs([
    ...known.flatMap((model) => jobs(model, 100, (index) => ({ ...failing(50)(index), at: now - DAY }))),
    ...jobs("retired", 100, () => ({ at: now - 9 * DAY })),
    ...jobs("steady", 30, failing(30)),
    ...jobs("slow", 4, () => ({ seconds: 90 })),
    ...jobs("slow tail", 100, (index) => (index < 25 ? { seconds: 300 } : {})),
    ...jobs("one slow job", 12, (index) => (index === 0 ? { seconds: 900 } : {})),
    ...jobs("shaky", 30, failing(3)),
    ...jobs("shaky and slow", 30, (index) => ({ ...failing(3)(index), seconds: 90 })),
    ...jobs("two jobs", 2, failing(2)),
    ...jobs("new", 12, failing(6)),
  ]);
  await doDue(foldingEndings);
  expect(await foldingEndings.dueKeys?.()).toEqual([]);
  const { models } = await modelHealth(now);
  expect(models.map(({ model, status, slow }) => [model, status, slow])).toEqual([
    ["shaky", "more_failures", false],
    ["shaky and slow", "more_failures", true],
    ["slow tail", "slow", true],
    ["slow", "slow", true],
    ["steady", "normal", false],
    ["one slow job", "normal", false],
    ["new", "new", false],
    ["two jobs", "few_jobs", false],
    ["idle", "idle", false],
  ]);
});

test("the figures agree with a plain recomputation, however jobs change and whenever they are folded", async () => {
  const now = Date.now();
  const facts = fc.record({
    model: fc.constantFrom("a", "b", undefined),
    outcome: fc.constantFrom("completed", "completed", "failed", "canceled", "pending"),
    category: fc.constantFrom("timeout", "billing", undefined),
    seconds: fc.option(
      fc.integer({ min: 0, max: 5_000_000 }).map((ms) => ms / 1000),
      { nil: undefined },
    ),
    at: fc.constantFrom(0, 1, 14, 16, 600, 6 * 1440).map((minutes) => now - minutes * MINUTE),
  });
  const round = fc.tuple(fc.array(facts, { minLength: 100, maxLength: 200 }), fc.boolean());

  function expectedFigures(jobs: Partial<Ending>[]) {
    const failed = jobs.filter(({ outcome }) => outcome === "failed");
    const inCategory = (name: string) =>
      failed.filter(({ category = "unknown" }) => category === name).length;
    const [commonest] = ["billing", "timeout", "unknown"].sort((a, b) => inCategory(b) - inCategory(a));
    const timed = jobs.flatMap(({ outcome, seconds }) => (outcome === "completed" ? (seconds ?? []) : []));
    const near = (percent: number) => {
      const exact = timed.sort((a, b) => a - b)[Math.ceil((timed.length * percent) / 100) - 1];
      if (exact === undefined) return null;
      return expect.toSatisfy((seconds: number) => Math.abs(seconds - exact) <= exact * 0.091 + 0.01);
    };
    return {
      jobs: jobs.length,
      failed: failed.length,
      commonestError: failed.length > 0 ? commonest : null,
      timed: timed.length,
      p50Seconds: near(50),
      p95Seconds: near(95),
    };
  }

  const property = fc.asyncProperty(fc.array(round, { minLength: 2, maxLength: 3 }), async (rounds) => {
    await clearEndings();
    const stored: Partial<Ending>[] = [];
    for (const [jobs, folds] of rounds) {
      await endJobs(jobs.map((job, index) => ({ ...job, jobId: `job-${index}` })));
      Object.assign(stored, jobs);
      if (folds) await foldEndings(now);
    }
    const unfolded = await modelHealth(now);
    await Promise.all([foldEndings(now), foldEndings(now)]);
    const { models } = await modelHealth(now);
    expect(models).toHaveLength(3);
    for (const { model, ...health } of models) {
      const decided = stored.filter(
        (job) => (job.model ?? null) === model && /completed|failed/.test(job.outcome!),
      );
      const [recent, earlier] = [true, false].map((isNow) =>
        decided.filter(({ at }) => at! > now - 15 * MINUTE === isNow),
      );
      expect(health).toMatchObject({
        now: expectedFigures(recent),
        usual: earlier.length < 20 ? null : expectedFigures(earlier),
      });
      expect(unfolded.models.find((other) => other.model === model)?.now).toEqual(health.now);
    }
  });
  await fc.assert(property, { seed: 13, numRuns: 6 });
});
