import { existsSync, mkdtempSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectTo } from "@/lib/db/connection";
import { applyMigrations, knownMigrations } from "@/lib/db/migrate";
import { runCommand } from "../support/command";
import { type Landfall, launchLandfall } from "../support/landfall";
import { createDatabase, query, TEST_SECRET_KEY } from "../support/postgres";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";

const folder = mkdtempSync(join(tmpdir(), "landfall-backup-"));
const file = join(folder, "first.backup");
const on = (DATABASE_URL: string, key = TEST_SECRET_KEY) => ({
  env: { DATABASE_URL, LANDFALL_SECRET_KEY: key },
});
const EVERY_BYTE = Buffer.from(Array.from({ length: 256 }, (_, byte) => byte));

/** The rows that matter most, and the shape of the schema. */
async function contents(url: string) {
  const digest = (table: string) =>
    `(SELECT md5(string_agg(r::text, '' ORDER BY r::text)) FROM ${table} r) AS ${table}`;
  return query(
    url,
    `WITH shape AS (
       SELECT indexdef FROM pg_indexes WHERE schemaname = 'public'
       UNION ALL SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE connamespace = 'public'::regnamespace
       UNION ALL SELECT tgname || tgenabled::text FROM pg_trigger WHERE NOT tgisinternal)
     SELECT ${["deliveries", "events", "jobs", "destinations", "forwards", "sources", "shape"].map(digest).join(", ")}`,
  );
}

let landfall: Landfall, original: unknown;
beforeAll(async () => {
  landfall = await launchLandfall({ env: { SUME_WEBHOOK_SECRET: SUME_SECRET } });
  await sendWebhook(landfall.url, "job_small");
  await sendWebhook(landfall.url, "job_large", 2 ** 20);
  await fetch(`${landfall.url}/api/webhooks/sume`, { method: "POST", body: EVERY_BYTE });
  const events = ["job.updated", "job.given_up"];
  await landfall.api("POST", "/destinations", {
    name: "App",
    url: landfall.url,
    paused: true,
    events,
    headers: "X-Key: kept",
  });
  await landfall.api("POST", "/jobs", [
    { source: "sume", jobId: "job_small", metadata: { order: 1 } },
    { source: "sume", jobId: "job_silent" },
  ]);
  await landfall.api("DELETE", "/jobs/sume/job_silent/poll");
  original = await contents(landfall.databaseUrl);
  expect(await runCommand(["backup", file], on(landfall.databaseUrl))).toMatchObject({
    code: 0,
    stdout: `${file}\n`,
  });
  await landfall.stop();
});
afterAll(() => rmSync(folder, { recursive: true }));

test("a backup is private, and is not overwritten by accident", async () => {
  expect(statSync(file).mode & 0o777).toBe(0o600);
  const again = await runCommand(["backup", file], on(landfall.databaseUrl));
  expect(again).toMatchObject({ code: 1, stderr: expect.stringContaining("--force") });
});

test("a round trip through a private Postgres keeps the rows and the schema", async () => {
  const env = { LANDFALL_DATA_DIR: join(folder, "data"), LANDFALL_SECRET_KEY: TEST_SECRET_KEY };
  const second = join(folder, "second.backup");
  expect(await runCommand(["restore", file], { env })).toMatchObject({ code: 0 });
  expect(await runCommand(["backup", second], { env })).toMatchObject({ code: 0 });
  const databaseUrl = await createDatabase("TEMPLATE template0");
  expect(await runCommand(["restore", second], on(databaseUrl))).toMatchObject({ code: 0 });
  expect(await contents(databaseUrl)).toEqual(original);
  const notices =
    "SELECT notice FROM feed_notices JOIN forwards USING (event_key, notice) WHERE xid < 0 ORDER BY 1";
  expect(await query(databaseUrl, notices)).toEqual([{ notice: "job.given_up" }, { notice: "job.updated" }]);

  const restored = await launchLandfall({ env: { ...env, SUME_WEBHOOK_SECRET: SUME_SECRET } });
  onTestFinished(restored.stop);
  expect(await sendWebhook(restored.url, "job_small")).toMatchObject({ verdict: "duplicate" });
  expect(await sendWebhook(restored.url, "job_new")).toMatchObject({ verdict: "accepted" });
  expect(await runCommand(["backup", folder], { env })).toMatchObject({ code: 0 });
  expect((await runCommand(["restore", "--force", file], { env })).stderr).toContain("is in use");
});

test("restore replaces data only when told to, with the right key and a whole file", async () => {
  const url = await createDatabase();
  await query(
    url,
    "INSERT INTO sources (slug, provider) VALUES ('theirs', 'sume'); CREATE TABLE unrelated ()",
  );
  const before = await contents(url);
  const cut = join(folder, "cut.backup");
  writeFileSync(cut, readFileSync(file).subarray(0, -4));

  for (const [args, options, cause] of [
    [[file], on(url), "Add --force"],
    [["--force", file], on(url, "x".repeat(32)), "a different key"],
    [["--force", cut], on(url), "not a whole Landfall backup"],
    [["--force", import.meta.filename], on(url), "not a whole Landfall backup"],
  ] as const) {
    const refusal = await runCommand(["restore", ...args], options);
    expect(refusal).toMatchObject({ code: 1, stderr: expect.stringContaining(cause) });
  }
  expect(await contents(url)).toEqual(before);

  expect(await runCommand(["restore", "--force", file], on(url))).toMatchObject({ code: 0 });
  expect(await contents(url)).toEqual(original);
  expect(await query(url, "SELECT FROM unrelated")).toEqual([]);
});

test("restore refuses a database on which an instance runs, even an idle one that is no worker", async () => {
  const running = await launchLandfall({ env: { LANDFALL_ROLE: "web" } });
  onTestFinished(running.stop);
  const restore = () => runCommand(["restore", "--force", file], on(running.databaseUrl));
  expect(await restore()).toMatchObject({ code: 1, stderr: expect.stringContaining("stop every instance") });
  await running.stop();
  expect(await restore()).toMatchObject({ code: 0 });
});

test("a backup from an older Landfall is migrated as it loads", async () => {
  const [old, target] = [
    await createDatabase("TEMPLATE template0"),
    await createDatabase("TEMPLATE template0"),
  ];
  const client = await connectTo(old);
  await applyMigrations(client, knownMigrations().slice(0, 1));
  await client
    .query("INSERT INTO sources (slug, provider) VALUES ('early', 'sume')")
    .finally(() => client.end());
  const older = join(folder, "older.backup");
  expect(await runCommand(["backup", older], on(old))).toMatchObject({ code: 0 });
  expect(await runCommand(["restore", older], on(target))).toMatchObject({ code: 0 });
  expect(await query(target, "SELECT slug FROM sources")).toEqual([{ slug: "early" }]);
  expect(await query(target, "SELECT FROM _prisma_migrations")).toHaveLength(knownMigrations().length);
});

test("a key that the user keeps stays out of the backup, and a restore asks for it", async () => {
  expect(gunzipSync(readFileSync(file)).includes(TEST_SECRET_KEY)).toBe(false);
  const env = { LANDFALL_DATA_DIR: join(folder, "keyless") };
  for (const args of [[file], ["--print-key", file]]) {
    expect(await runCommand(["restore", ...args], { env })).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/does not hold its key. Set LANDFALL_SECRET_KEY/),
    });
  }
  expect(existsSync(env.LANDFALL_DATA_DIR)).toBe(false);
});

test("a key that Landfall made goes with the backup", async () => {
  const [first, second] = [join(folder, "generated"), join(folder, "moved")];
  await (await launchLandfall({ env: { LANDFALL_DATA_DIR: first } })).stop();
  const keyIn = (dataDir: string) => readFileSync(join(dataDir, "secret-key"), "utf8");
  const copy = join(folder, "generated.backup");
  await runCommand(["backup", copy], { env: { LANDFALL_DATA_DIR: first } });
  expect((await runCommand(["restore", "--print-key", copy])).stdout).toBe(keyIn(first));
  await runCommand(["restore", copy], { env: { LANDFALL_DATA_DIR: second } });
  expect(keyIn(second)).toBe(keyIn(first));
});

test("a path that ends in a slash is a folder, made if need be", async () => {
  const missing = join(folder, "missing", "nightly");
  const { stdout } = await runCommand(["backup", `${missing}/`], on(landfall.databaseUrl));
  expect(readdirSync(missing).map((name) => `${join(missing, name)}\n`)).toEqual([stdout]);
  expect(await runCommand(["backup", "--force", `${file}/`], on(landfall.databaseUrl))).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Cannot make the folder"),
  });
});
