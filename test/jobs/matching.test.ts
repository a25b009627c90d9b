import fc from "fast-check";
import { beforeAll, expect, onTestFinished, test, vi } from "vitest";
import { db } from "@/lib/db/client";
import { countJobs } from "@/lib/jobs/count";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { filterValues } from "@/lib/jobs/filter-values";
import { jobHistogram } from "@/lib/jobs/histogram";
import { listJobs } from "@/lib/jobs/list";
import { matchingJobKeys } from "@/lib/jobs/matching";
import { metadataKeys, metadataValues } from "@/lib/jobs/metadata-in-use";
import { foldChanges } from "@/lib/jobs/summaries/fold";
import { SEEDED, seedJobs } from "../bench/seed";
import { query, useDatabase } from "../support/database";

const database = useDatabase();
/** More than a search reads row by row, so that each of its ways is used. */
const COUNT = 15_500;
let jobs: any[];

async function readAll() {
  jobs = await query(
    database.url,
    `SELECT jobs.*, slug, forwarding
     FROM jobs JOIN sources ON id = source_id LEFT JOIN (
       SELECT job_id, min(state) AS forwarding FROM forwards WHERE notice IS NULL GROUP BY 1) AS sent USING (job_id)
     ORDER BY jobs.created_at DESC, seq DESC`,
  );
}

beforeAll(async () => {
  await seedJobs(database.url, COUNT);
  await query(
    database.url,
    `UPDATE jobs SET model = 'Ünï 100%_\\' WHERE seq = 7;
     UPDATE jobs SET metadata = '{"seats": 42}' WHERE seq = 8;
     UPDATE jobs SET model = 'owner/name:v2', metadata = '{"app:user": "a b"}', prompt = 'for customer:acme' WHERE seq = 9;
     UPDATE jobs SET created_at = date_trunc('day', created_at) WHERE seq BETWEEN 100 AND 400;
     INSERT INTO jobs (source_id, job_id, created_at, updated_at, test) VALUES (1, 'landfall-test-1', now(), now(), true);
     INSERT INTO forwards (destination_id, source_id, job_id, event_key, job_created_at, job_seq, state)
     SELECT destination, source_id, job_id, event_key, created_at, seq, CASE WHEN seq % 900 = 0 THEN 'dead' ELSE 'delivered' END
     FROM jobs, generate_series(1, 2) AS destination WHERE NOT test AND seq % 700 <> 1 AND (destination = 1 OR seq % 9 = 0);
     INSERT INTO forwards (destination_id, source_id, job_id, event_key, job_created_at, job_seq, state, notice)
     SELECT 1, source_id, job_id, 'notice', created_at, seq, 'delivered', 'job.given_up' FROM jobs WHERE seq % 1400 = 1;
     ANALYZE`,
  );
  await readAll();
});

const has = (text: string) => (job: any) =>
  [job.job_id, job.model, job.error?.message, job.prompt, ...Object.values(job.metadata ?? {})].some(
    (field) =>
      String(field ?? "")
        .toLowerCase()
        .includes(text),
  );

const daysAgo = (days: number) => new Date(Date.now() - days * 86_400_000);
const [from, to] = [daysAgo(80.123), daysAgo(11.456)];
/** Endings are counted in slots of five seconds. */
const lately = new Date(Math.floor(daysAgo(3).getTime() / 5000) * 5000);

type Filter = Record<string, string | string[]>;

const FILTERS: [Filter, (job: any) => boolean][] = [
  [{ source: " Sume " }, (job) => job.slug === "sume"],
  [{ outcome: "FAILED, canceled" }, (job) => ["failed", "canceled"].includes(job.outcome)],
  [{ rawEvent: "job.failed" }, (job) => job.raw_event === "job.failed"],
  [{ model: SEEDED.commonModel }, (job) => job.model === SEEDED.commonModel],
  [{ model: SEEDED.rareModel }, (job) => job.model === SEEDED.rareModel],
  [
    { model: [SEEDED.rareModel, SEEDED.retiredModel, SEEDED.rareModel] },
    (job) => [SEEDED.rareModel, SEEDED.retiredModel].includes(job.model),
  ],
  [{ rawEvent: ["job.failed", "job.canceled"] }, (job) => /^job\.(failed|canceled)$/.test(job.raw_event)],
  [{ outcome: ["canceled", "pending"] }, (job) => ["canceled", "pending"].includes(job.outcome)],
  [
    { metadataKey: ["plan", "orderId"], metadataValue: ["team", "order-15"] },
    (job) => job.metadata?.orderId === "order-15",
  ],
  [{ hasModel: "false" }, (job) => job.model === null],
  [{ hasCost: "false" }, (job) => job.cost_usd === null],
  [{ hasCost: "true" }, (job) => job.cost_usd !== null],
  [{ error: "Upstream timed out, request *" }, has("upstream timed out")],
  [{ degraded: "true" }, (job) => job.degraded],
  [{ hasDuplicates: "true" }, (job) => job.duplicates > 0],
  [{ hasRetries: "true" }, (job) => job.retries > 0],
  [{ hasRetries: "false" }, (job) => job.retries === 0],
  [
    { from: from.toISOString(), to: to.toISOString() },
    (job) => job.created_at >= from && job.created_at < to,
  ],
  [{ q: "Content POLICY" }, has("content policy")],
  [{ q: "frames-v0" }, has("frames-v0")],
  [{ q: "order-50" }, has("order-50")],
  [{ q: "üNÏ" }, has("ünï")],
  [{ q: "%" }, has("%")],
  [{ q: "%_\\" }, has("%_\\")],
  [{ q: "nowhere" }, () => false],
  [{ q: "take 999" }, has("take 999")],
  [{ q: "customer:acme" }, (job) => job.metadata?.customer === "acme"],
  [{ q: "customer: customer-2" }, (job) => job.metadata?.customer === "customer-2"],
  [{ q: 'app:user:"a b"' }, (job) => job.metadata?.["app:user"] === "a b"],
  [{ q: "customer:customer-1" }, (job) => job.metadata?.customer === "customer-1"],
  [{ q: "name:v2" }, has("name:v2")],
  [{ withoutMetadata: "customer" }, (job) => !job.metadata?.customer],
  [{ errorCategory: "timeout" }, (job) => job.error?.category === "timeout"],
  [SEEDED.metadata, (job) => job.metadata?.orderId === "order-5000"],
  [{ metadataKey: "seats", metadataValue: "42" }, (job) => job.metadata?.seats === 42],
  [{ forwarding: "dead" }, (job) => job.forwarding === "dead"],
  [{ forwarding: "delivered" }, (job) => job.forwarding === "delivered"],
  [{ forwarding: "none" }, (job) => !job.test && job.forwarding === null],
  [{ endedFrom: lately.toISOString() }, (job) => job.outcome !== "pending" && job.created_at >= lately],
  [{ hasError: "true" }, (job) => job.error !== null],
];

async function walk(filter: Filter, page: { limit: number; enough?: number }) {
  const ids: string[] = [];
  let cursor: string | null = null;
  do {
    const { data, nextCursor } = await matchingJobKeys(jobFilterSchema.parse(filter), { ...page, cursor });
    ids.push(...data.map((job) => job.jobId));
    cursor = nextCursor;
  } while (cursor);
  return ids;
}

test.each(FILTERS)(
  "paging through %j gives each matching job once, newest first",
  async (filter, matches) => {
    const expected = jobs.filter(matches).map((job) => job.job_id);
    expect(expected.length > 0).toBe(filter.q !== "nowhere");
    expect(await walk(filter, { limit: expected.length > 1000 ? 1000 : 50 })).toEqual(expected);
    expect(await countJobs(jobFilterSchema.parse(filter))).toBe(expected.length);
  },
);

test("filters combine, also when pages may end early", async () => {
  const combinations = fc.uniqueArray(fc.constantFrom(...FILTERS), {
    minLength: 2,
    maxLength: 3,
    selector: ([filter]) => Object.keys(filter)[0],
  });
  await fc.assert(
    fc.asyncProperty(
      combinations,
      fc.constantFrom({ limit: 50 }, { limit: 1000, enough: 50 }),
      async (parts, page) => {
        const expected = jobs
          .filter((job) => parts.every(([, matches]) => matches(job)))
          .map((job) => job.job_id);
        const filter = Object.assign({}, ...parts.map(([filter]) => filter));
        expect(await walk(filter, page)).toEqual(expected);
        expect(await countJobs(jobFilterSchema.parse(filter))).toBe(expected.length);
      },
    ),
    { seed: 1, numRuns: 40 },
  );
});

test("jobs that arrive while a page is read make it repeat none", async () => {
  const client = db();
  const read = client.$queryRaw.bind(client);
  const arrive = `INSERT INTO jobs (source_id, job_id, created_at, updated_at)
    SELECT 1, 'arrival-' || gen_random_uuid(), now(), now() FROM generate_series(1, 200)`;
  const spy = vi
    .spyOn(client, "$queryRaw")
    .mockImplementation(((...sent: Parameters<typeof read>) =>
      read(...sent).finally(() => query(database.url, arrive))) as typeof read);
  onTestFinished(async () => {
    spy.mockRestore();
    await query(database.url, "DELETE FROM jobs WHERE job_id LIKE 'arrival-%'");
  });
  const expected = jobs.filter(has("content policy")).map((job) => job.job_id);
  expect(await walk({ q: "content policy" }, { limit: 1000, enough: 50 })).toEqual(expected);
  expect(spy).toHaveBeenCalled();
});

test("jobId finds that id in every source, and no id that starts with it", async () => {
  await query(
    database.url,
    `INSERT INTO jobs (source_id, job_id, created_at, updated_at)
     VALUES (1, 'short', now(), now()), (2, 'short', now(), now()), (1, 'shorter', now(), now())`,
  );
  onTestFinished(async () => void (await query(database.url, "DELETE FROM jobs WHERE job_id LIKE 'short%'")));
  expect(await walk({ jobId: " short " }, { limit: 1 })).toEqual(["short", "short"]);
  expect(await countJobs(jobFilterSchema.parse({ jobId: "short", source: "sume" }))).toBe(1);
});

test("a search that no index helps reaches the oldest job in one page", async () => {
  await query(
    database.url,
    `INSERT INTO jobs (source_id, job_id, created_at, updated_at)
     SELECT 1, '§' || age, now() - age * interval '200 days', now() FROM generate_series(1, 9) AS age`,
  );
  onTestFinished(async () => void (await query(database.url, "DELETE FROM jobs WHERE job_id LIKE '§%'")));
  const ids = Array.from({ length: 9 }, (_, place) => `§${place + 1}`);
  expect(await matchingJobKeys({ q: "§" }, { limit: 50 })).toMatchObject({
    data: ids.map((jobId) => ({ jobId })),
    nextCursor: null,
  });
  expect(await walk({ q: "§" }, { limit: 2 })).toEqual(ids);
});

test.each<Filter>([
  { q: "customer:acme", model: SEEDED.retiredModel },
  { q: "clip", source: "sume" },
  { q: "customer:acme", outcome: "canceled" },
])("the first page of %j is full, or the last", async (filter) => {
  const parsed = jobFilterSchema.parse(filter);
  const count = await countJobs(parsed);
  const { data, nextCursor } = await matchingJobKeys(parsed, { limit: 25 });
  expect([data.length, nextCursor !== null]).toEqual([Math.min(count, 25), count > 25]);
});

test("a whole id finds its job, with its fields", async () => {
  const wanted = jobs.at(-20);
  const { data } = await listJobs(jobFilterSchema.parse({ q: ` ${wanted.job_id.toUpperCase()} ` }), {
    limit: 50,
  });
  expect(data).toMatchObject([
    { jobId: wanted.job_id, source: wanted.slug, forwarding: { state: "delivered" } },
  ]);
});

test("the filters offer every model and raw event", async () => {
  const distinct = (column: string) => [...new Set(jobs.flatMap((job) => job[column] ?? []))].sort();
  expect(await filterValues()).toEqual({ models: distinct("model"), rawEvents: distinct("raw_event") });
});

async function expectExactHistogram([filter, matches]: (typeof FILTERS)[number], timeZone: string) {
  const { buckets, partial } = await jobHistogram(jobFilterSchema.parse(filter), timeZone);
  const counted = jobs.filter((job) => !job.test && matches(job));
  const expected = buckets.map((bucket) => ({ ...bucket, completed: 0, failed: 0, canceled: 0, pending: 0 }));
  for (const job of counted) {
    const time = job.created_at.toISOString();
    const bucket = expected.find(({ from, to }) => from <= time && time < to);
    if (bucket || !partial) bucket![job.outcome] += 1;
  }
  expect(buckets).toEqual(expected);
  return partial;
}

test("histograms are exact in any time zone, before and after changes are folded", async () => {
  await query(
    database.url,
    `UPDATE jobs SET outcome = 'failed', duplicates = 1, model = '${SEEDED.commonModel}' WHERE seq % 50 = 0;
     DELETE FROM jobs WHERE seq % 70 = 1`,
  );
  await readAll();
  for (const timeZone of ["Asia/Kathmandu", "America/New_York"]) {
    for (const filter of FILTERS.filter(
      ([{ q, forwarding, hasRetries }]) => !q && !forwarding && hasRetries !== "false",
    )) {
      expect(await expectExactHistogram(filter, timeZone)).toBe(false);
    }
    await foldChanges();
    expect(
      await query(
        database.url,
        "SELECT FROM job_changes UNION ALL SELECT FROM job_summaries WHERE jobs <= 0",
      ),
    ).toEqual([]);
  }
});

test("a short range gets buckets of minutes", async () => {
  const recent = daysAgo(0.05);
  const filter = { from: recent.toISOString() };
  await expectExactHistogram([filter, (job) => job.created_at >= recent], "UTC");
  expect((await jobHistogram(jobFilterSchema.parse(filter), "UTC")).buckets.length).toBeGreaterThan(70);
});

test("a search's histogram is exact, or says that it counted only the newest matches", async () => {
  expect(await expectExactHistogram([{ hasRetries: "false" }, (job) => job.retries === 0], "UTC")).toBe(true);
  expect(await expectExactHistogram([{ q: "acme" }, has("acme")], "UTC")).toBe(false);
  expect(await expectExactHistogram([{ q: "credits" }, has("credits")], "UTC")).toBe(false);
  expect(await expectExactHistogram([{ q: "unreadable" }, has("unreadable")], "UTC")).toBe(false);
  expect(await expectExactHistogram([{ q: "sketch" }, has("sketch")], "UTC")).toBe(false);
});

test("keys and values are suggested from the newest jobs, and a value also from the oldest", async () => {
  const newest = jobs.slice(0, 5000);
  const having = (key: string, value?: string) =>
    newest.filter(({ metadata }) => metadata?.[key] && metadata[key] === (value ?? metadata[key])).length;
  expect(await metadataKeys()).toEqual(
    ["customer", "orderId", "plan"].map((key) => ({ key, jobs: having(key) })),
  );
  expect(await metadataValues({ q: "CM" })).toEqual([
    { key: "customer", value: "acme", jobs: having("customer", "acme") },
  ]);
  expect((await metadataValues({ key: "Customer", q: "customer-49" }))[0]?.value).toBe("customer-49");
  expect(await metadataValues({ q: "order-5000" })).toEqual([
    { key: "orderId", value: "order-5000", jobs: 1 },
  ]);
  for (const asked of [{ key: "plan", q: "acme" }, { q: "%" }, { q: "dawn" }])
    expect(await metadataValues(asked)).toEqual([]);
});
