import fc from "fast-check";
import { expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { useDatabase } from "../support/database";
import { deliver, jobNamed, outcomeChanges, SECRETS, sumeJob } from "./support";

useDatabase(SECRETS);

const run = (id: string, fields = {}) => ({
  event: "run.ended",
  request_id: id,
  run_id: id,
  outcome: "ok",
  ...fields,
});

test("any burst of repeats gives one event for each job, and counts the rest", async () => {
  let round = 0;
  const burst = fc.array(fc.record({ job: fc.nat(4), variant: fc.nat(2) }), { minLength: 1, maxLength: 30 });
  await fc.assert(
    fc.asyncProperty(burst, async (sends) => {
      const prefix = `burst${round++}_`;
      const answers = await Promise.all(
        sends.map(({ job, variant }) => deliver("sume", sumeJob(prefix + job, "job.completed", { variant }))),
      );
      for (const job of new Set(sends.map((send) => send.job))) {
        const verdicts = answers
          .filter((_, index) => sends[index].job === job)
          .map(({ body }) => body.verdict);
        expect(verdicts).toEqual(["accepted", ...Array(verdicts.length - 1).fill("duplicate")]);
        expect((await jobNamed(prefix + job))?.duplicates).toBe(verdicts.length - 1);
        expect(await db().delivery.count({ where: { jobId: prefix + job } })).toBe(verdicts.length);
        expect(await outcomeChanges(prefix + job)).toBe(1);
      }
    }),
    { seed: 20270102, numRuns: 40 },
  );
});

test("a repeat that disagrees marks the job, and changes nothing else", async () => {
  await deliver("sume", sumeJob("disagrees"));
  const repeat = await deliver("sume", sumeJob("disagrees", "job.failed", { error: { message: "No" } }));
  expect(repeat.body.verdict).toBe("duplicate");
  expect(await jobNamed("disagrees")).toMatchObject({
    outcome: "completed",
    rawEvent: "job.completed",
    error: null,
    conflicting: true,
  });
  expect(await outcomeChanges("disagrees")).toBe(1);
});

test("a repeat fills details that were empty, and replaces none", async () => {
  const withVideo = (url: string) => ({ payload: { artifacts: [{ id: "a", type: "video", url }] } });
  await deliver("sume", run("fills", { payload: null }));
  expect(await jobNamed("fills")).toMatchObject({ overflow: true, outputs: null });
  await deliver("sume", run("fills", withVideo("https://media.example.test/first.mp4")));
  await deliver("sume", run("fills", withVideo("https://media.example.test/second.mp4")));
  expect(await jobNamed("fills")).toMatchObject({
    overflow: false,
    outputs: [{ url: "https://media.example.test/first.mp4" }],
    duplicates: 2,
  });
});

test("a repeat under another job id joins the stored event's job", async () => {
  await Promise.all([deliver("sume", run("one")), deliver("sume", run("one", { run_id: "other" }))]);
  expect((await jobNamed("one"))?.duplicates).toBe(1);
  expect(await jobNamed("other")).toBeNull();
});

test("a dedupe key that outlived its job still makes a duplicate, and no new job", async () => {
  await deliver("sume", sumeJob("pruned"));
  await db().job.deleteMany({ where: { jobId: "pruned" } });
  await db().event.updateMany({ where: { jobId: "pruned" }, data: { jobId: null } });
  expect((await deliver("sume", sumeJob("pruned"))).body.verdict).toBe("duplicate");
  expect(await jobNamed("pruned")).toBeNull();
});

test("a removed job that is expected again learns its outcome from a repeat, which is not passed on", async () => {
  await deliver("sume", sumeJob("revived"));
  const { sourceId, createdAt, updatedAt } = (await jobNamed("revived"))!;
  await db().job.deleteMany({ where: { jobId: "revived" } });
  await db().event.updateMany({ where: { jobId: "revived" }, data: { jobId: null, deliveryId: null } });
  await db().job.create({ data: { sourceId, jobId: "revived", createdAt, updatedAt } });

  const { verdict, deliveryId } = (await deliver("sume", sumeJob("revived"))).body;
  expect(verdict).toBe("duplicate");
  expect(await jobNamed("revived")).toMatchObject({ outcome: "completed", outcomeKey: "revived" });
  expect(await db().event.findMany({ where: { jobId: "revived" } })).toMatchObject([{ deliveryId }]);
  expect(await outcomeChanges("revived")).toBe(1);
});

test("a test event makes a marked job and is not passed on", async () => {
  await deliver("sume", sumeJob("landfall-test-1"));
  expect(await jobNamed("landfall-test-1")).toMatchObject({ test: true, outcome: "completed" });
  expect(await outcomeChanges("landfall-test-1")).toBe(0);
});

test("a row that the database refuses does not fail its neighbours", async () => {
  await db().$executeRaw`ALTER TABLE jobs ADD CHECK (job_id <> 'refused')`;
  const answers = await Promise.all(["left", "refused", "right"].map((id) => deliver("sume", sumeJob(id))));
  expect(answers.map(({ status }) => status)).toEqual([200, 503, 200]);
  expect(await db().delivery.count({ where: { jobId: "refused" } })).toBe(0);
});
