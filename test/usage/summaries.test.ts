import fc from "fast-check";
import pg from "pg";
import { beforeEach, expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { applyMigrations, knownMigrations, migrate } from "@/lib/db/migrate";
import { FOLD_CHANGES, foldChanges } from "@/lib/jobs/summaries/fold";
import { overview } from "@/lib/overview/overview";
import { eraseJobs } from "@/lib/retention/erase";
import { removeJobs } from "@/lib/retention/remove-jobs";
import { readUsage } from "@/lib/usage/report";
import { createDatabase, query, useDatabase } from "../support/database";
import { until } from "../support/waiting";
import { around, MOMENTS, maybe } from "./arbitraries";
import { foldAsReleased, parseUsage, storeJobs, storePrices } from "./support";

const database = useDatabase();

async function clear() {
  await db().$executeRaw`WITH gone AS (DELETE FROM prices) DELETE FROM jobs`;
  await foldChanges();
}
beforeEach(clear);

const quickly = async (input: object) =>
  (await readUsage(parseUsage({ ...input, percentiles: "false" }))).data;

async function fromJobs(input: object) {
  const { data } = await readUsage(parseUsage(input));
  return data.map((row) => ({ ...row, p50Seconds: null, p95Seconds: null }));
}

/** Every `step`th job, so that a change falls on jobs of all kinds. */
async function someJobs(step: number) {
  const jobs = await db().job.findMany({
    select: { sourceId: true, jobId: true },
    orderBy: { jobId: "asc" },
  });
  return jobs.filter((_, place) => place % step === step - 1);
}

function histories(moment: string) {
  const { time, job, price } = around(moment);
  const isoTime = time.map((ms) => new Date(ms).toISOString());
  const jobs = fc.array(job, { minLength: 30, maxLength: 90, size: "max" });
  const prices = fc.array(price, { minLength: 2, maxLength: 6 });
  const step = fc.integer({ min: 2, max: 4 });
  // One field at a time, since the trigger must notice each. A cost that comes late is among them.
  const revision = job.chain(({ cost, estimate, outputs, compute, outcome, model, test }) =>
    fc.constantFrom(
      { costUsd: cost },
      { estimatedUsd: estimate },
      { outputCount: outputs },
      { computeSeconds: compute },
      { outcome },
      { model },
      { test },
    ),
  );
  const change = fc.oneof(
    { arbitrary: fc.record({ revise: revision, step }), weight: 5 },
    fc.record({ add: jobs }),
    fc.record({ addPrices: prices }),
    fc.record({ erase: step }),
    fc.record({ prune: step }),
  );
  const report = fc
    .tuple(
      fc.shuffledSubarray(["model", "source", "outcome", "day", "month"], { maxLength: 3 }),
      fc.tuple(isoTime, isoTime).map((times) => times.toSorted()),
      fc.constantFrom("from", "to", "both", "neither"),
      maybe(
        fc.constantFrom<object>(
          { source: "sume" },
          { outcome: "completed,pending" },
          { model: ["acme/clip", "unused"] },
          { hasModel: "false" },
          { hasModel: "true", hasCost: "false" },
          { hasCost: "true", test: "false" },
        ),
        2,
      ),
    )
    .map(([by, [from, to], ends, filter]) => ({
      by,
      ...filter,
      ...{ from: { from }, to: { to }, both: { from, to }, neither: {} }[ends],
    }));
  const steps = fc.array(fc.record({ change, isFolded: fc.boolean(), report }), {
    minLength: 6,
    maxLength: 6,
  });
  return fc.record({ jobs, prices, steps });
}

test("after any change, folded or not, the summaries give what the jobs do", async () => {
  const cases = fc
    .constantFrom(...MOMENTS)
    .chain(([timeZone, moment]) => fc.tuple(fc.constant(timeZone), histories(moment)));
  const property = fc.asyncProperty(cases, async ([timeZone, { jobs, prices, steps }]) => {
    await storeJobs(database.url, jobs);
    await storePrices(prices);
    for (const [place, { change, isFolded, report }] of steps.entries()) {
      if ("revise" in change)
        await db().job.updateMany({ where: { OR: await someJobs(change.step) }, data: change.revise });
      if ("add" in change) await storeJobs(database.url, change.add, `added_${place}_`);
      if ("addPrices" in change) await storePrices(change.addPrices);
      if ("erase" in change) await eraseJobs(await someJobs(change.erase));
      if ("prune" in change) await removeJobs(db(), await someJobs(change.prune));
      if (isFolded) await foldChanges();
      expect(await quickly({ ...report, timeZone })).toEqual(await fromJobs({ ...report, timeZone }));
    }
    expect(await quickly({ by: "source,model" })).toEqual(await fromJobs({ by: "source,model" }));
    await clear();
    expect(await db().jobSummary.count()).toBe(0);
  });
  await fc.assert(property, { seed: 8, numRuns: 8, endOnFailure: true });
});

const PRICE = { model: "clip", source: null, usd: "1", per: "job", from: null };

test("only the jobs in a quarter of an hour that is cut are read", async () => {
  const times = ["10:05", "10:20", "12:05", "12:20"].map((time) => `2026-05-01T${time}Z`);
  await storeJobs(
    database.url,
    times.map((at) => ({ at, model: "clip" })),
  );
  await storePrices([PRICE, { ...PRICE, usd: "10", from: Date.parse("2026-05-01T12:01Z") }]);
  await query(database.url, "SET session_replication_role = replica; UPDATE jobs SET cost_usd = 1");
  const seen = await quickly({ from: "2026-05-01T10:01Z", by: "day", timeZone: "Asia/Kathmandu" });
  await query(database.url, "SET session_replication_role = replica; UPDATE jobs SET cost_usd = NULL");
  expect(seen).toMatchObject([{ jobs: 4, costKnown: 2, estimatedUsd: "11" }]);
});

test("a price that is added while a report is read is not half applied", async () => {
  await storeJobs(database.url, [{ at: "2026-05-01T12:00Z", model: "clip" }]);
  const writer = new pg.Client(database.url);
  await writer.connect();
  await writer.query("BEGIN; LOCK job_summaries");
  const reading = quickly({});
  const waiting =
    "SELECT FROM pg_stat_activity WHERE wait_event_type = 'Lock' AND datname = current_database()";
  await until(async () => (await query(database.url, waiting)).length > 0);
  await storePrices([PRICE, { ...PRICE, usd: "10", from: Date.parse("2026-05-01T11:00Z") }]);
  await writer.end();
  expect(await reading).toMatchObject([{ estimatedUsd: "0", unpriced: 1 }]);
  expect(await quickly({})).toMatchObject([{ estimatedUsd: "10" }]);
});

test("the overview gives estimates beside the reported costs, and says where a price is lacking", async () => {
  const at = "2026-05-01T12:00Z";
  await storeJobs(database.url, [
    { at, model: "clip", cost: "5" },
    { at, model: "clip", outputs: 2 },
    { at, model: "clip", outcome: "pending", estimate: "0.1" },
    { at, model: "clip", outcome: "failed" },
    { at, model: "clip", source: "openrouter" },
    { at, model: "other", cost: "1" },
  ]);
  await storePrices([{ ...PRICE, source: "sume", usd: "0.1", per: "output" }]);
  expect(await overview({})).toMatchObject({
    total: { jobs: 6, spendUsd: 6, unknownCost: 4, costEstimated: 2, estimatedUsd: 0.3, unpriced: 1 },
    sources: [
      { source: "sume", estimatedUsd: 0.3, unpriced: 0 },
      { source: "openrouter", spendUsd: null, estimatedUsd: null, unpriced: 1 },
    ],
    models: [
      { model: "clip", spendUsd: 5, estimatedUsd: 0.3, unpricedSources: ["openrouter"] },
      { model: "other", estimatedUsd: null, unpricedSources: [] },
    ],
  });
});

test("an upgrade sums the jobs that exist, whether or not their changes were folded", async () => {
  const url = await createDatabase("TEMPLATE template0 ENCODING 'UTF8'");
  const client = new pg.Client(url);
  await client.connect();
  await applyMigrations(
    client,
    knownMigrations().filter((name) => name < "20270108"),
  );
  await client.query(
    "INSERT INTO sources (slug, provider) VALUES ('sume', 'sume'), ('openrouter', 'openrouter')",
  );
  await client.end();

  const jobs = fc.sample(around("2026-05-01T00:00Z").job, { seed: 1, numRuns: 200 });
  async function summariesAfter(databaseUrl: string, fold: () => Promise<unknown>) {
    await storeJobs(databaseUrl, jobs.slice(0, 150));
    await fold();
    await storeJobs(databaseUrl, jobs.slice(150), "late_");
    await query(
      databaseUrl,
      "UPDATE jobs SET cost_usd = 2 WHERE job_id LIKE '%3'; DELETE FROM jobs WHERE job_id LIKE '%4'",
    );
    await migrate(databaseUrl);
    const [{ emptied }] = await query(databaseUrl, FOLD_CHANGES.text, FOLD_CHANGES.values);
    return query(
      databaseUrl,
      "SELECT * FROM job_summaries WHERE facet = 'model' AND ctid <> ALL($1) ORDER BY job_summaries",
      [emptied],
    );
  }
  const upgraded = await summariesAfter(url, () => foldAsReleased(url));
  expect(upgraded.length).toBeGreaterThan(200);
  expect(upgraded).toEqual(await summariesAfter(database.url, foldChanges));
});
