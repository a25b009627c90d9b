import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { resetSettings } from "@/lib/common/settings";
import { closeDb, db } from "@/lib/db/client";
import { applyMigrations, knownMigrations, migrate } from "@/lib/db/migrate";
import { hasTextIndex, searchCondition } from "@/lib/jobs/conditions";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { foldChanges } from "@/lib/jobs/summaries/fold";
import { overview } from "@/lib/overview/overview";
import { prepareSources } from "@/lib/sources/prepare";
import { createDatabase, query, TEST_SECRET_KEY } from "../support/database";
import { foldAsReleased } from "../usage/support";

let url: string;

const insert = (jobId: string, message: string | null, metadata: object | null = null) =>
  query(
    url,
    `INSERT INTO jobs (source_id, job_id, created_at, updated_at, outcome, error, metadata)
     VALUES (1, $1, now(), now(), 'failed', $2, $3)`,
    [jobId, message && { message }, metadata],
  );

const METADATA = { prompt: 'a "red" kite', path: "C:\\out", tags: ["x", { deep: "Ærø" }], seats: 4711 };

/** A database that folds only ASCII, filled under the first release's schema and then upgraded. */
beforeAll(async () => {
  url = await createDatabase("TEMPLATE template0 ENCODING 'UTF8' LOCALE 'C'");
  const client = new pg.Client(url);
  await client.connect();
  await applyMigrations(
    client,
    knownMigrations().filter((name) => name.startsWith("20270102")),
  );
  await client.end();
  await insert("old-french", "Échec du rendu");
  await insert("old-kite", null, METADATA);
  await insert("folded", "Resolution 1080p is not supported");
  await insert("erased", "A private prompt was refused");
  await foldAsReleased(url);
  await insert("unfolded", "Resolution 2160p is not supported");
  await query(url, "UPDATE jobs SET error = NULL, erased_at = now() WHERE job_id = 'erased'");

  await migrate(url);
  Object.assign(process.env, { DATABASE_URL: url, LANDFALL_SECRET_KEY: TEST_SECRET_KEY });
  resetSettings();
  await prepareSources();
  await insert("new-french", "Échec du rendu");
  await insert("new-kite", null, METADATA);
  await insert("russian", "ОШИБКА");
});
afterAll(() => closeDb());

async function found(q: string) {
  const { data } = await listJobs(jobFilterSchema.parse({ q }), { limit: 50 });
  return data.map((job) => job.jobId);
}

test("letter case is ignored beyond ASCII, in old jobs and new", async () => {
  expect(await found("échec")).toEqual(["new-french", "old-french"]);
  expect(await found("ÉCHEC")).toEqual(["new-french", "old-french"]);
  expect(await found("ошибка")).toEqual(["russian"]);
});

test("the trigram index serves such a search, and is not asked for what it cannot hold", async () => {
  const condition = await searchCondition("échec");
  const [, plan, rows] = await db().$transaction([
    db().$executeRaw`SET LOCAL enable_seqscan = off`,
    db().$queryRaw`EXPLAIN SELECT job_id FROM jobs AS job WHERE ${condition}`,
    db().$queryRaw`SELECT job_id FROM jobs AS job WHERE ${condition}`,
  ]);
  expect(JSON.stringify(plan)).toContain("jobs_search_idx");
  expect(rows).toHaveLength(2);
  expect(await hasTextIndex("ошибка")).toBe(false);
});

test("the marks that join words match only themselves, and the index takes them in", async () => {
  const texts = [..." -_./qzxjv"].map((mark) => `k${mark}7`);
  for (const [place, text] of texts.entries()) await insert(`mark${place}`, null, { text });
  for (const [place, text] of texts.entries()) {
    expect([text, await found(text.toUpperCase())]).toEqual([text, [`mark${place}`]]);
    expect(await hasTextIndex(text)).toBe(true);
  }
});

test.each(['a "red" kite', "c:\\out", "ærø", "4711"])("the metadata value %s is found", async (q) => {
  expect(await found(q)).toEqual(["new-kite", "old-kite"]);
});

test.each(['["', '", "', '\\"', "{", "deep"])("%s of the metadata's JSON matches nothing", async (q) => {
  expect(await found(q)).toEqual([]);
});

test("errors are grouped afresh, and an erased one is gone", async () => {
  const stored = await query(
    url,
    "SELECT value FROM job_summaries UNION SELECT error_group FROM job_changes",
  );
  expect(JSON.stringify(stored)).not.toMatch(/private|\*/);
  await foldChanges();
  const { errors } = await overview({});
  expect(Object.fromEntries(errors.map(({ error, jobs }) => [error, jobs]))).toEqual({
    "Échec du rendu": 2,
    "Resolution 1080p is not supported": 1,
    "Resolution 2160p is not supported": 1,
    ОШИБКА: 1,
  });
  for (const { error, jobs } of errors) {
    expect((await listJobs(jobFilterSchema.parse({ error }), { limit: 50 })).data).toHaveLength(jobs);
  }
});
