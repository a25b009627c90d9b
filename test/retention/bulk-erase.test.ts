import { beforeEach, expect, test } from "vitest";
import { parseInput } from "@/lib/api/input";
import { reportOn } from "@/lib/bulk/report";
import { cancelBulkRun, getBulkRun } from "@/lib/bulk/runs";
import { db, Prisma } from "@/lib/db/client";
import { startJobsBulk } from "@/lib/redelivery/bulk";
import { eraseKind, previewErasure } from "@/lib/redelivery/bulk-erase";
import { jobsBulkSchema } from "@/lib/redelivery/schemas";
import { finishErasures } from "@/lib/retention/erase";
import { requireSource } from "@/lib/sources/cache";
import { updateSource } from "@/lib/sources/update";
import { useDatabase } from "../support/database";
import { SUME_SECRET } from "../support/signed-webhook";
import { advanceRun } from "../support/work";
import { addDestination, arrive, contentOf, forwardOf, setForwards, tablesHolding } from "./support";

useDatabase({ SUME_WEBHOOK_SECRET: SUME_SECRET, LANDFALL_LOG_LEVEL: "silent" });

beforeEach(async () => {
  for (const table of "deliveries events jobs forwards destinations retention_holds bulk_runs".split(" "))
    await db().$executeRaw`DELETE FROM ${Prisma.raw(table)}`;
  await updateSource("sume", { urlMetadata: true });
});

const ACME = { metadataKey: "customer", metadataValue: "acme" };
const forAcme = { query: "customer=acme" };
/** A minute, so that a run which starts in the same millisecond counts it. */
const JUST_NOW = 1 / 1440;

const start = (targets: object) =>
  startJobsBulk(parseInput(jobsBulkSchema, { action: "erase", ...targets }), "admin@example.test");

async function erase(targets: object) {
  const { id } = await start(targets);
  await advanceRun(id, [eraseKind]);
  return getBulkRun(id);
}

const erasedIds = async () =>
  (await db().job.findMany({ where: { erasedAt: { not: null } }, orderBy: { jobId: "asc" } })).map(
    ({ jobId }) => jobId,
  );

/** Every other one is acme's, and the oldest of the others only mentions acme. */
async function seed(count: number) {
  await db().$executeRaw`
    INSERT INTO jobs (source_id, job_id, created_at, updated_at, outcome, metadata, prompt)
    SELECT ${(await requireSource("sume")).id}, 'job_' || n, at, at, 'completed',
      jsonb_build_object('customer', CASE WHEN n % 2 = 0 THEN 'acme' ELSE 'globex' END),
      CASE WHEN n = ${count}::int + 1 THEN 'Not for customer:acme' END
    FROM generate_series(1, ${count}::int + 1) AS n, LATERAL (SELECT now() - (1 + n / 10) * interval '1 s') AS made (at)`;
}

test("a customer's name is left in no table, also where only a rejected or unrecognized delivery had it", async () => {
  const name = "quince & co";
  const query = "order=7&customer=quince+%26+co";
  await arrive("job_theirs", JUST_NOW, { query });
  await arrive("job_theirs", JUST_NOW, { query, secret: "wrong" });
  await arrive("job_never_stored", JUST_NOW, { query, secret: "wrong" });
  await arrive("job_unread", JUST_NOW, { query, event: "job.something_new" });
  await arrive("job_astray", JUST_NOW, { query, slug: "typo" });
  await arrive("job_other", JUST_NOW, forAcme);
  await arrive("job_other_rejected", JUST_NOW, { query: "customer=quinc%65s&for=x", secret: "wrong" });
  const filter = { metadataKey: "customer", metadataValue: name };

  expect(await previewErasure({ filter: { ...filter, outcome: "failed" } })).toMatchObject({ deliveries: 0 });
  expect(await previewErasure({ filter: { ...filter, source: "sume" } })).toMatchObject({ deliveries: 2 });
  expect(await previewErasure({ filter })).toMatchObject({ jobs: 1, deliveries: 3 });
  const run = await erase({ filter });
  expect(run).toMatchObject({
    state: "done",
    total: 4,
    done: 4,
    tallies: { erased: 1, deliveries_erased: 3 },
  });
  for (const text of ["quince", ...["theirs", "never_stored", "unread", "astray"].map(contentOf)])
    expect(await tablesHolding(text), text).toEqual([]);
  for (const kept of ["other", "other_rejected"])
    expect(await tablesHolding(contentOf(kept))).toContain("deliveries");

  expect((await arrive("job_theirs", 0, { query })).verdict).toBe("duplicate");
  expect(await tablesHolding("quince")).toEqual([]);
});

test("a search for key:value finds a customer whose every webhook was rejected", async () => {
  await arrive("job_never_stored", JUST_NOW, { ...forAcme, secret: "wrong" });
  expect((await erase({ filter: { q: "customer:acme" } })).tallies).toEqual({ deliveries_erased: 1 });
});

test("each job is erased and counted once, though batches leave the filter and a step is cut off", async () => {
  await seed(2_100);
  const { id, total } = await start({ filter: { q: "customer:acme" } });
  let saves = 0;
  const cutOffOnce: typeof eraseKind = {
    ...eraseKind,
    step: (step) =>
      eraseKind.step({
        ...step,
        save: (...saved) => (++saves === 2 ? Promise.reject(new Error("killed")) : step.save(...saved)),
      }),
  };
  await advanceRun(id, [cutOffOnce]);
  await db().bulkRun.update({ where: { id }, data: { wakeAt: new Date(0) } });
  await advanceRun(id, [cutOffOnce]);

  expect([total, await getBulkRun(id)]).toMatchObject([1_050, { state: "done", tallies: { erased: 1_050 } }]);
  expect(await erasedIds()).toHaveLength(1_050);
  expect(await db().job.count({ where: { metadata: { equals: { customer: "globex" } } } })).toBe(1_051);
});

test("only an admin cancels it, which leaves the rest whole and forgets the filter", async () => {
  await seed(4);
  const { id } = await start({ filter: ACME });
  const by = { name: "", memberId: null };
  const canceling: typeof eraseKind = {
    ...eraseKind,
    async step(step) {
      await expect(cancelBulkRun(id, { ...by, scopes: ["operate"] })).rejects.toThrow("the admin scope");
      await cancelBulkRun(id, { ...by, scopes: ["admin"] });
      return eraseKind.step(step);
    },
  };
  await advanceRun(id, [canceling]);
  expect(await getBulkRun(id)).toMatchObject({ state: "canceled", total: 2, done: 0 });
  expect([await erasedIds(), await tablesHolding("acme")]).toEqual([[], ["jobs"]]);
});

test("the report names the jobs that wait for a forward, and follows them to the end", async () => {
  await arrive("job_free", JUST_NOW, forAcme);
  await addDestination();
  const withPrompt = { ...forAcme, fields: { payload: { input: { prompt: "A kite for acme" } } } };
  await arrive("job_awaited", JUST_NOW, withPrompt);
  await setForwards("dead");
  const complete = await forwardOf("job_awaited");
  expect(await previewErasure({ filter: ACME })).toMatchObject({ jobs: 2, awaitingForwards: 1 });

  const { id } = await erase({ filter: ACME });
  expect((await reportOn(id)).results).toEqual([
    {
      result: "awaits_forward",
      count: 1,
      jobs: [{ source: "sume", jobId: "job_awaited", message: "Not yet delivered to app." }],
    },
    { result: "erased", count: 1, jobs: [] },
  ]);
  await arrive("job_awaited", 0, withPrompt);
  const { prompt, metadata, error, raw } = complete;
  expect(prompt).toBe("A kite for acme");
  expect(await forwardOf("job_awaited")).toMatchObject({ prompt, metadata, error, raw });

  await setForwards("delivered");
  await finishErasures();
  expect((await reportOn(id)).results).toEqual([{ result: "erased", count: 2, jobs: [] }]);
  expect(await tablesHolding("acme")).toEqual([]);
});

test("a selection accounts for each of its jobs, and a preview's filter leaves out what came later", async () => {
  await arrive("job_first", JUST_NOW, forAcme);
  const { filter } = await previewErasure({ filter: ACME });
  await arrive("job_second", 0, forAcme);
  await erase({ filter });
  expect(await erasedIds()).toEqual(["job_first"]);

  await db().job.updateMany({ where: { jobId: "job_first" }, data: { erasedAt: new Date(0) } });
  const jobs = ["job_first", "job_second", "job_second", "job_unknown"].map((jobId) => ({
    source: "sume",
    jobId,
  }));
  expect((await erase({ jobs })).tallies).toEqual({ already_erased: 1, erased: 1, no_such_job: 1 });
  expect(await db().retentionHold.count()).toBe(0);
});

test("one search finds the copies of a batch's jobs, however their ids are spelled", async () => {
  const ids = ["job_plain", "job/slash", "jöb_ü", 'job_"quoted"', "job\\back", "12345"];
  for (const jobId of [...ids, "job_plain_too"]) {
    await arrive(jobId, JUST_NOW, ids.includes(jobId) ? forAcme : {});
    await arrive(jobId, JUST_NOW, { slug: "typo", fields: { attempt: 2 } });
  }
  // As for a body that is too large to be read, only its text then says whose it is.
  await db().delivery.updateMany({ where: { verdict: "rejected" }, data: { jobId: null } });
  expect((await erase({ filter: ACME })).tallies).toEqual({ erased: ids.length });
  expect(await db().delivery.count({ where: { body: { not: null } } })).toBe(2);
  expect(await tablesHolding(contentOf("job_plain_too"))).toContain("deliveries");
});

test.each([{}, { source: "" }, { source: [], outcome: " , " }])(
  "the filter %j is refused as empty",
  async (filter) => {
    await expect(start({ filter })).rejects.toThrow("would erase every job");
  },
);
