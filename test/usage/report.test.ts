import { randomBytes, randomInt } from "node:crypto";
import { parse } from "csv-parse/sync";
import fc from "fast-check";
import { beforeEach, expect, test } from "vitest";
import { db } from "@/lib/db/client";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { matchingJobKeys } from "@/lib/jobs/matching";
import { BUILT_IN_GROUPS, type FilterQuery, filterOfGroup } from "@/lib/usage/groups";
import { listUsage, usageCsv } from "@/lib/usage/replies";
import { readUsage } from "@/lib/usage/report";
import { MAX_GROUPS, usageQuery } from "@/lib/usage/schemas";
import { useDatabase } from "../support/database";
import { around, MOMENTS, maybe, QUARTER_MS } from "./arbitraries";
import { decimalOf, estimateOf, figuresOf, groupOf } from "./recomputation";
import { parseUsage, storeJobs, storePrices } from "./support";

const database = useDatabase();

const clear = () => db().$executeRaw`WITH gone AS (DELETE FROM prices) DELETE FROM jobs`;
beforeEach(async () => void (await clear()));

const usage = async (input: object) => (await listUsage(parseUsage(input))).data;

function histories(moment: string) {
  const { time, job, price } = around(moment);
  const report = fc.record({
    by: fc.shuffledSubarray([...BUILT_IN_GROUPS, "metadata.customer"], { maxLength: 3 }),
    range: maybe(fc.tuple(time, time), 2),
    only: fc.constantFrom<FilterQuery>(
      {},
      {},
      { source: ["sume"] },
      { hasCost: ["false"] },
      { test: ["true"] },
    ),
  });
  return fc.record({
    jobs: fc.array(job, { minLength: 20, maxLength: 60, size: "max" }),
    prices: fc.array(price, { maxLength: 8, size: "max" }),
    report,
  });
}

test.each(MOMENTS)("in %s around %s, usage equals a plain recomputation", async (timeZone, moment) => {
  const calendar = new Intl.DateTimeFormat("sv", { timeZone });
  const property = fc.asyncProperty(histories(moment), async ({ jobs: made, prices, report }) => {
    await clear();
    await storeJobs(database.url, made);
    await storePrices(prices);
    const all = made.map((job, place) => ({ ...job, id: `job_${place}` }));

    const listed = (await listJobs({}, { limit: 100 })).data;
    for (const job of all) {
      const estimate = estimateOf(job, prices);
      expect(listed.find(({ jobId }) => jobId === job.id)?.estimatedUsd).toBe(
        estimate === null ? null : Number(decimalOf(estimate)),
      );
    }

    const { range, only } = report;
    const [from = 0, to = Date.parse(moment) + 300 * QUARTER_MS] = range?.toSorted((a, b) => a - b) ?? [];
    const filter = { ...only, from: [new Date(from).toISOString()], to: [new Date(to).toISOString()] };
    const jobs = all.filter(
      (job) =>
        job.at >= from &&
        job.at < to &&
        job.test === Boolean(only.test) &&
        !(only.source && job.source !== "sume") &&
        !(only.hasCost && job.cost !== null),
    );
    const asSent = (query: FilterQuery) =>
      Object.fromEntries(
        Object.entries(query).map(([name, list]) => [name, list.length > 1 ? list : list[0]]),
      );

    for (const by of [report.by, ["day"]]) {
      const groups = new Map<string, typeof jobs>(by.length > 0 ? [] : [["{}", []]]);
      for (const job of jobs) {
        const key = JSON.stringify(groupOf(job, by, calendar));
        groups.set(key, [...(groups.get(key) ?? []), job]);
      }
      const { data } = await readUsage(parseUsage({ ...asSent(filter), by, timeZone }));
      expect(data.map(({ group }) => JSON.stringify(group)).sort()).toEqual([...groups.keys()].sort());
      const quick = await readUsage(parseUsage({ ...asSent(filter), by, timeZone, percentiles: "false" }));
      expect(quick.data).toEqual(data.map((row) => ({ ...row, p50Seconds: null, p95Seconds: null })));
      for (const [place, { group, ...figures }] of data.entries()) {
        const members = groups.get(JSON.stringify(group))!;
        expect(figures).toEqual(figuresOf(members, prices));
        if (place % Math.ceil(data.length / 5) > 0 && place < data.length - 1) continue;
        const link = jobFilterSchema.parse(asSent(filterOfGroup(filter, group, timeZone)!));
        const linked = (await matchingJobKeys(link, { limit: 100 })).data;
        expect(linked.map(({ jobId }) => jobId).sort()).toEqual(members.map(({ id }) => id).sort());
      }
    }
  });
  await fc.assert(property, { seed: Date.parse(moment) + timeZone.length, numRuns: 3 });
});

test("amounts have no float noise, and CSV keeps the digits that a number cannot", async () => {
  const at = "2026-05-01";
  await storeJobs(database.url, [
    { at, model: "=1+1", cost: "0.1", metadata: { "=key": "@x" } },
    { at, model: "=1+1", cost: "0.2", metadata: { "=key": "@x" } },
    { at, model: "big", cost: "99999999.9999999999", durationMs: 1500 },
    { at, estimate: "0.0000000001" },
  ]);
  expect(await usage({ by: "Model" })).toMatchObject([
    { group: { model: "=1+1" }, costUsd: 0.3, estimatedUsd: 0 },
    { group: { model: "big" } },
    { group: { model: null }, costUsd: 0, estimatedUsd: 1e-10 },
  ]);
  const csv = await (await usageCsv(parseUsage({ by: "model, metadata.=key" }))).text();
  expect(parse(csv, { columns: true })).toMatchObject([
    { model: "'=1+1", "metadata.=key": "'@x", jobs: "2", costUsd: "0.3", p50Seconds: "" },
    { model: "big", "metadata.=key": "", costUsd: "99999999.9999999999", p50Seconds: "1.5" },
    { model: "", costUsd: "0", estimatedUsd: "0.0000000001" },
  ]);
});

test("with no jobs there is a total of zero, and no group", async () => {
  expect(await usage({})).toMatchObject([{ group: {}, jobs: 0, costUsd: 0, p50Seconds: null }]);
  expect(await usage({ by: "day,month", from: "2999-01-01" })).toEqual([]);
  expect(await usage({ by: "day", to: "1960-01-01", timeZone: "America/Lima" })).toEqual([]);
  expect(await usage({ by: "month", from: "9999-01-01", to: "9999-12-31" })).toEqual([]);
});

test("pages give each row once, in the order of the groups", async () => {
  const models = ["b", null, "a", "B"];
  await storeJobs(
    database.url,
    models.flatMap((model) => [{ customer: "x" }, null].map((metadata) => ({ at: 1e12, model, metadata }))),
  );
  const by = "model,metadata.customer";
  const seen: unknown[] = [];
  for (let cursor: string | null | undefined; cursor !== null; ) {
    const page = await listUsage(parseUsage({ by, limit: "3", cursor }));
    seen.push(...page.data.map(({ group }) => Object.values(group)));
    cursor = page.nextCursor;
  }
  expect(seen).toEqual(["B", "a", "b", null].flatMap((model) => ["x", null].map((name) => [model, name])));
  await expect(usage({ by, cursor: "nonsense" })).rejects.toThrow(/cursor/);
});

test.each([
  [{ by: "customer" }, /metadata\.customer/],
  [{ by: "metadata." }, /metadata\.KEY/],
  [{ by: "model,source,day,month" }, /3 groups at most/],
  [{ timeZone: "Mars/Olympus" }, /time zone's name/],
  [{ modle: "x" }, /modle/],
])("%j is refused", (input, message) => {
  expect(usageQuery.safeParse(input).error?.message).toMatch(message);
});

test("names are read as people type them, and once each", async () => {
  await storeJobs(database.url, [{ at: 1e12, metadata: { "Team's name": "x" } }]);
  const [row] = await usage({ by: [" error_category, MODEL,", "model", "Metadata.Team's name"] });
  expect(row?.group).toEqual({ errorCategory: null, model: null, "metadata.Team's name": "x" });
});

test("a value that no filter can name gets no link", () => {
  for (const value of ["", " acme", "x".repeat(1001)])
    expect(filterOfGroup({}, { "metadata.customer": value }, "UTC")).toBeNull();
});

test("metadata on either side of the index's limit is stored and counted once, however it packs", async () => {
  const sizes = [150, 165, 166, 167, 168, 169, 170, 900];
  const lists = sizes.flatMap((length) => [
    Array.from({ length }, () => randomInt(1, 10)),
    Array.from({ length: length / 2 }, () => [randomInt(1, 10)]),
  ]);
  await storeJobs(database.url, [
    ...lists.map((list) => ({ at: 1e12, cost: "1", metadata: { a: list } })),
    { at: 1e12, cost: "1", metadata: { a: randomBytes(7000).toString("hex") } },
  ]);
  expect(await usage({})).toMatchObject([{ jobs: lists.length + 1, costUsd: lists.length + 1 }]);
});

test("too many groups are refused, whether one key makes them or two together", async () => {
  await db().$executeRaw`
    INSERT INTO jobs (source_id, job_id, created_at, updated_at, metadata)
    SELECT 1, n, now(), now(), jsonb_build_object('order', n, 'x', n / 200, 'y', n % 200, 'list', ARRAY[n])
    FROM generate_series(0, ${MAX_GROUPS}::int) AS n`;
  for (const by of ["metadata.order", "metadata.x,metadata.y"])
    await expect(usage({ by })).rejects.toMatchObject({
      code: "invalid_request",
      message: expect.stringContaining("more than 20,000 groups"),
    });
  expect(await usage({ by: "metadata.list" })).toHaveLength(1);
  await db().$executeRaw`DELETE FROM jobs WHERE job_id = '0'`;
  expect(await usage({ by: "metadata.order" })).toHaveLength(MAX_GROUPS);
});
