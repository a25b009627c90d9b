import pg from "pg";
import { NIL } from "uuid";
import { beforeEach, describe, expect, test } from "vitest";
import { db, Prisma } from "@/lib/db/client";
import { resendJobs } from "@/lib/forwarding/resend";
import { foldChanges } from "@/lib/jobs/summaries/fold";
import { expectNamedJobs } from "@/lib/polling/expect";
import { BATCH_ROWS, runBatch } from "@/lib/retention/batch";
import { readRetention, setAges } from "@/lib/retention/policy";
import { pruneToEnd } from "@/lib/retention/prune";
import { pruneJobs } from "@/lib/retention/prune-jobs";
import { requireSource } from "@/lib/sources/cache";
import { updateSource } from "@/lib/sources/update";
import { query, useDatabase } from "../support/database";
import { SUME_SECRET } from "../support/signed-webhook";
import { until } from "../support/waiting";
import { addDestination, arrive, contentOf, daysAgo, forwardOf, setForwards, tablesHolding } from "./support";

const database = useDatabase({ SUME_WEBHOOK_SECRET: SUME_SECRET, LANDFALL_LOG_LEVEL: "silent" });

beforeEach(async () => {
  const tables =
    "deliveries events jobs outcome_changes forwards destinations polls retention retention_holds redeliveries";
  for (const table of tables.split(" ")) await db().$executeRaw`DELETE FROM ${Prisma.raw(table)}`;
  await updateSource("sume", { apiKey: null });
});

const jobIds = async () => (await db().job.findMany({ orderBy: { jobId: "asc" } })).map((job) => job.jobId);
const withBodies = async () =>
  (await db().delivery.findMany({ where: { body: { not: null } }, orderBy: { jobId: "asc" } })).map(
    (row) => row.jobId,
  );
const makePolled = (jobId: string) =>
  db().event.updateMany({ where: { jobId }, data: { pollBody: Buffer.from('{"polled":true}') } });

const enterKey = () => updateSource("sume", { apiKey: "key", apiUrl: "http://127.0.0.1:1" });

async function expectLongAgo(jobId: string) {
  await expectNamedJobs([{ source: "sume", jobId, metadata: { order: 7 } }]);
  await db().job.updateMany({ where: { jobId }, data: { createdAt: daysAgo(400), updatedAt: daysAgo(400) } });
}

async function isAnyoneWaiting() {
  const waiting =
    "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";
  return (await query(database.url, waiting)).length > 0;
}

/** Later than any hold's next check. */
async function pruneLater() {
  await db().retentionHold.updateMany({ data: { checkAt: daysAgo(1) } });
  await pruneToEnd();
}

test("by default nothing is deleted", async () => {
  await arrive("job_old", 4000);
  await pruneToEnd();
  await setAges({});
  await pruneToEnd();
  expect([await jobIds(), await withBodies()]).toEqual([["job_old"], ["job_old"]]);
  expect(await readRetention()).toMatchObject({
    bodyDays: null,
    jobDays: null,
    disk: { bytes: expect.any(Number) },
  });
});

test("prompts and URL queries go with the bodies, counted from the last news, unless a forward waits", async () => {
  await updateSource("sume", { urlMetadata: true });
  const send = async (jobId: string, age: number) => {
    await arrive(jobId, age, { query: "customer=acme" });
    await db().job.updateMany({ where: { jobId }, data: { prompt: `A kite for ${jobId}` } });
  };
  const left = async () => ({
    prompts: (
      await db().job.findMany({ where: { searchText: { contains: "kite" } }, orderBy: { jobId: "asc" } })
    ).map((job) => job.jobId),
    queries: (
      await db().delivery.findMany({ where: { query: { not: null } }, orderBy: { jobId: "asc" } })
    ).map((row) => row.jobId),
  });
  await send("job_old", 9);
  await send("job_new", 6);
  await send("job_polled", 9);
  await db().delivery.deleteMany({ where: { jobId: "job_polled" } });
  await addDestination();
  await send("job_awaited", 9);
  await setAges({ bodyDays: 7 });
  await pruneToEnd();
  expect(await left()).toEqual({ prompts: ["job_awaited", "job_new"], queries: ["job_awaited", "job_new"] });

  await setForwards("delivered");
  await send("job_old", 5);
  await pruneLater();
  expect(await left()).toEqual({ prompts: ["job_new", "job_old"], queries: ["job_new", "job_old"] });

  await setAges({ bodyDays: 4 });
  await pruneToEnd();
  expect(await tablesHolding("A kite")).toEqual([]);
  expect(await left()).toEqual({ prompts: [], queries: [] });
  expect(await db().job.count({ where: { metadata: { equals: { customer: "acme" } } } })).toBe(4);
});

test("an age for bodies removes old bodies, poll replies and rejected deliveries, and keeps the jobs", async () => {
  for (const [jobId, age] of [
    ["job_old", 8],
    ["job_new", 6],
  ] as const) {
    await arrive(jobId, age);
    await arrive(jobId, age, { secret: "wrong" });
    await makePolled(jobId);
  }
  await setAges({ bodyDays: 7 });
  await pruneToEnd();
  expect(await withBodies()).toEqual(["job_new", "job_new"]);
  expect(await db().delivery.findMany({ where: { jobId: "job_old" } })).toMatchObject([
    { verdict: "accepted" },
  ]);
  expect(await db().event.findMany({ where: { pollBody: { not: null } } })).toMatchObject([
    { jobId: "job_new" },
  ]);
  expect(await db().job.findFirst({ where: { jobId: "job_old" } })).toMatchObject({
    error: { message: contentOf("job_old") },
  });
  expect((await db().rejectionGroup.aggregate({ _sum: { count: true } }))._sum.count).toBe(1);
});

describe("an age for jobs", () => {
  test("leaves only the dedupe key, so that a late repeat is a duplicate and is not forwarded", async () => {
    await addDestination();
    await arrive("job_gone", 40);
    await arrive("job_gone", 39);
    await arrive("job_gone", 39, { secret: "wrong" });
    await arrive("job_unread", 40, { event: "job.something_new" });
    await arrive("job_kept", 20);
    await setForwards("delivered");
    await setAges({ jobDays: 30 });
    await pruneToEnd();
    await foldChanges();
    expect(await tablesHolding("job_gone")).toEqual(["events"]);
    expect(await tablesHolding(contentOf("job_gone"))).toEqual([]);
    expect(await tablesHolding("job_unread")).toEqual([]);
    expect(await tablesHolding("job_kept")).toEqual([
      "deliveries",
      "events",
      "forwards",
      "jobs",
      "outcome_changes",
    ]);

    expect((await arrive("job_gone", 0)).verdict).toBe("duplicate");
    expect([await jobIds(), await db().forward.count()]).toEqual([["job_kept"], 1]);
    expect(await tablesHolding(contentOf("job_gone"))).toEqual([]);
  });

  test("counts from a job's last news, and waits while it is polled", async () => {
    await arrive("job_active", 40);
    await arrive("job_active", 1);
    await arrive("job_polled", 40);
    await enterKey();
    await db()
      .$executeRaw`INSERT INTO polls (source_id, job_id, reason, due_at) SELECT source_id, job_id, 'details', now() FROM jobs WHERE job_id = 'job_polled'`;
    await setAges({ jobDays: 30 });
    await pruneToEnd();
    await pruneLater();
    expect(await withBodies()).toEqual(["job_active", "job_active", "job_polled"]);

    await db().job.updateMany({ data: { updatedAt: daysAgo(31) } });
    await pruneLater();
    expect(await jobIds()).toEqual(["job_polled"]);
    // As with a key that is refused: the poll stays due, and gets no real answer.
    await db().poll.updateMany({ data: { stalledSince: daysAgo(31) } });
    await pruneLater();
    expect([await jobIds(), await db().poll.count(), await db().retentionHold.count()]).toEqual([[], 0, 0]);
  });

  test("removes expected and overflowed jobs that no key can poll", async () => {
    await expectLongAgo("job_expected");
    await arrive("run_overflowed", 400, {
      fields: { job_id: null, run_id: "run_overflowed", outcome: "ok", payload: null },
    });
    expect(await db().poll.count({ where: { dueAt: { not: null } } })).toBe(2);
    await setAges({ jobDays: 30 });
    await pruneToEnd();
    expect([await jobIds(), await db().poll.count()]).toEqual([[], 0]);
  });

  test("never removes a delivery before its own age, nor a job that it may finish", async () => {
    await expectLongAgo("job_waiting");
    await arrive("job_finished", 400);
    for (const jobId of ["job_waiting", "job_finished"]) {
      await arrive(jobId, 0, { secret: "wrong" });
      await arrive(jobId, 0, { event: "job.something_new" });
    }
    await setAges({ jobDays: 30 });
    await pruneToEnd();
    await pruneLater();
    expect(await withBodies()).toEqual(["job_finished", "job_finished", "job_waiting", "job_waiting"]);
    expect(await jobIds()).toEqual(["job_waiting"]);
  });

  test("keeps a job whose webhook has just been asked for again", async () => {
    await arrive("job_asked", 400);
    const { id: sourceId } = await requireSource("sume");
    const asked = { requestedAt: new Date(), requestedBy: "admin", method: "redeliver", status: "asked" };
    await db().redelivery.create({
      data: { sourceId, jobId: "job_asked", fromId: NIL, untilId: NIL, ...asked },
    });
    await setAges({ jobDays: 30 });
    await pruneToEnd();
    expect(await jobIds()).toEqual(["job_asked"]);
  });
});

describe.each([{ bodyDays: 7 }, { jobDays: 7 }, { bodyDays: 7, jobDays: 7 }])("with %o", (ages) => {
  test("an undelivered forward stays complete, and the pruning is finished once it is delivered", async () => {
    await addDestination();
    await arrive("job_sent", 10);
    await arrive("job_polled", 10);
    await makePolled("job_polled");
    const forwards = () => Promise.all(["job_sent", "job_polled"].map(forwardOf));
    const complete = await forwards();
    expect(complete.map(({ raw }) => raw)).toMatchObject([{ job_id: "job_sent" }, { polled: true }]);
    await setAges(ages);
    for (const state of ["pending", "retrying", "dead"]) {
      await setForwards(state);
      await pruneLater();
      expect(await forwards()).toEqual(complete);
    }
    expect((await readRetention()).heldJobs).toBe(2);

    await setForwards("delivered");
    await pruneLater();
    expect([await withBodies(), await db().event.count({ where: { pollBody: { not: null } } })]).toEqual([
      [],
      0,
    ]);
    expect(await jobIds()).toHaveLength("jobDays" in ages ? 0 : 2);
    expect((await readRetention()).heldJobs).toBe(0);
  });

  test("rows in use are passed over without waiting, and pruned later", async () => {
    await arrive("job_busy", 10);
    await arrive("job_idle", 9);
    const other = new pg.Client(database.url);
    await other.connect();
    const table = "jobDays" in ages ? "jobs" : "deliveries";
    await other.query(`BEGIN; SELECT FROM ${table} WHERE job_id = 'job_busy' FOR UPDATE`);
    await setAges(ages);
    await pruneToEnd();
    expect(await withBodies()).not.toContain("job_idle");
    expect(await jobIds()).toContain("job_busy");
    await other.end();
    await pruneLater();
    expect(await withBodies()).toEqual([]);
  });
});

test("a repeat that meets the pruning of its job brings back neither the job nor its content", async () => {
  await arrive("job_raced", 40);
  await setAges({ jobDays: 30 });
  let repeat;
  await runBatch(new Date(), async (batch) => {
    await pruneJobs(batch);
    repeat = arrive("job_raced", 0);
    await until(isAnyoneWaiting);
    return false;
  });
  expect(await repeat).toMatchObject({ verdict: "duplicate" });
  await foldChanges();
  expect([await jobIds(), await tablesHolding(contentOf("job_raced"))]).toEqual([[], []]);
});

describe("a resend that meets the pruning of its job", () => {
  let key: { sourceId: number; jobId: string };
  beforeEach(async () => {
    await addDestination();
    await arrive("job_resent", 40);
    await setForwards("delivered");
    await setAges({ jobDays: 30 });
    key = await db().job.findFirstOrThrow({ select: { sourceId: true, jobId: true } });
  });

  test("keeps the job if it is of a single forward, and commits while pruning waits", async () => {
    let pruning;
    await db().$transaction(async (client) => {
      await client.forward.updateMany({ data: { state: "pending" } });
      let gaveWay = false;
      // Pruning waits only half a second for a lock, which a slow machine may miss.
      pruning = pruneToEnd().catch(() => (gaveWay = true));
      await until(() => gaveWay || isAnyoneWaiting());
    });
    await pruning;
    expect([await jobIds(), await db().forward.count()]).toEqual([[key.jobId], 1]);
  });

  test("keeps the job whole if it is first", async () => {
    await db().$transaction(async (client) => {
      await resendJobs([key], { client });
      await pruneToEnd();
    });
    expect((await forwardOf(key.jobId)).error).toMatchObject({ message: contentOf(key.jobId) });
  });

  test("queues nothing if it is second", async () => {
    let queued;
    await runBatch(new Date(), async (batch) => {
      await pruneJobs(batch);
      queued = resendJobs([key]);
      await until(isAnyoneWaiting);
      return false;
    });
    expect([await queued, await db().forward.count()]).toEqual([0, 0]);
  });
});

test("two instances prune many batches beside live traffic, and an idle pass takes no second batch", async () => {
  const count = BATCH_ROWS * 2 + 10;
  const many = (prefix: string, age: number) =>
    Promise.all(Array.from({ length: count }, (_, n) => arrive(`job_${prefix}${n}`, age)));
  await many("gone", 40);
  await many("bare", 20);
  await setAges({ bodyDays: 10, jobDays: 30 });
  const [answers] = await Promise.all([many("live", 0), pruneToEnd(), pruneToEnd()]);
  expect(new Set(answers.map(({ verdict }) => verdict))).toEqual(new Set(["accepted"]));
  expect([await db().job.count(), await db().outcomeChange.count(), await db().event.count()]).toEqual([
    2 * count,
    2 * count,
    3 * count,
  ]);
  expect((await withBodies()).map((jobId) => jobId!.replace(/\d+/, ""))).toEqual(
    Array(count).fill("job_live"),
  );

  let furtherBatches = 0;
  await pruneToEnd(async () => furtherBatches++);
  expect(furtherBatches).toBe(0);
});
