import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { startPrivatePostgres } from "@/lib/runtime/postgres/cluster";
import { seedJobs } from "../bench/seed";
import { runCommand } from "../support/command";
import type { Landfall } from "../support/landfall";
import { query, TEST_SECRET_KEY } from "../support/postgres";
import { call, signIn } from "../support/sign-in";
import { sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";
import { LONG, TIME_LIMIT_MS } from "./scale";
import { addApp, allDelivered, connectionsTo, healthOf, holdOpen, launch, sendMany } from "./support";

const OPTIONS = { timeout: TIME_LIMIT_MS };

/** Thirty signed-in tabs, each of which asks again as soon as it has an answer. */
async function openTabs(landfall: Landfall, path: string) {
  const { cookie } = await signIn(landfall.url, landfall.admin);
  const answers = new Set<string>();
  let isOpen = true;
  const tabs = Array.from({ length: 30 }, async () => {
    while (isOpen) {
      const { status, body } = await call(`${landfall.url}/api/v1${path}`, "GET", { cookie });
      answers.add(status === 200 ? "200" : `${status} ${body.error?.message}`);
    }
  });
  async function close() {
    isOpen = false;
    await Promise.all(tabs);
  }
  return { answers, close };
}

test("a wait for a locked table ends on the server too, so connections do not pile up", OPTIONS, async () => {
  const landfall = await launch({ LANDFALL_DB_CONNECTIONS: "6" });
  const { databaseUrl } = landfall;
  const app = await addApp(landfall);
  const release = await holdOpen(databaseUrl, "LOCK TABLE jobs");

  const page = landfall.api("GET", "/jobs");
  const refusals: Promise<number>[] = [];
  for (let second = 0; second < (LONG ? 200 : 7); second++) {
    refusals.push(
      healthOf(landfall),
      sendWebhook(landfall.url, `job_${second}`).then(({ status }) => status),
    );
    await sleep(1000);
    const busy = (await connectionsTo(databaseUrl)).filter(({ state }) => state !== "idle");
    expect(busy.length).toBeLessThanOrEqual(6);
    expect(busy.filter(({ seconds }) => seconds > 15)).toEqual([]);
  }
  expect(new Set(await Promise.all(refusals))).toEqual(new Set([503]));
  expect(await page).toMatchObject({
    status: 503,
    body: { error: { message: expect.stringContaining("locked") } },
  });

  await release();
  await until(async () => (await sendWebhook(landfall.url, "job_after")).status === 200);
  await until(() => app.accepted.some(({ json }) => json.data.jobId === "job_after"));
  expect(await healthOf(landfall)).toBe(200);
});

test("a busy instance and a backup fit a server with max_connections = 20", OPTIONS, async () => {
  const folder = mkdtempSync(join(tmpdir(), "landfall-faults-"));
  let postgres = await startPrivatePostgres(folder);
  onTestFinished(() => postgres.stop().then(() => rmSync(folder, { recursive: true })));
  await query(postgres.url, "ALTER SYSTEM SET max_connections = 20");
  await query(postgres.url, "CREATE USER plain");
  await query(postgres.url, "CREATE DATABASE small OWNER plain");
  await postgres.stop();
  postgres = await startPrivatePostgres(folder);
  const databaseUrl = postgres.url.replace("//landfall@", "//plain@").replace("/postgres?", "/small?");

  const landfall = await launch({}, databaseUrl);
  const app = await addApp(landfall);
  const tabs = await openTabs(landfall, "/overview/attention");
  const count = LONG ? 20_000 : 300;
  const env = { DATABASE_URL: databaseUrl, LANDFALL_SECRET_KEY: TEST_SECRET_KEY };
  const [statuses, backup] = await Promise.all([
    sendMany(landfall, "job", count),
    runCommand(["backup", join(folder, "copy")], { env }),
  ]);
  await tabs.close();

  expect([statuses, backup.code, [...tabs.answers]]).toEqual([[200], 0, ["200"]]);
  await until(() => app.accepted.length === count);
  expect((await connectionsTo(databaseUrl)).length).toBeLessThanOrEqual(12);
});

test("thirty tabs that search hold up neither webhooks nor forwards", OPTIONS, async () => {
  const landfall = await launch();
  await seedJobs(landfall.databaseUrl, LONG ? 500_000 : 2_000);
  const app = await addApp(landfall);
  const tabs = await openTabs(landfall, "/jobs/count?q=order-1");
  const count = LONG ? 200 : 10;
  async function passThrough(prefix: string) {
    for (let n = 0; n < count; n++) {
      const arrived = app.accepted.length;
      expect((await sendWebhook(landfall.url, `${prefix}_${n}`)).status).toBe(200);
      await until(() => app.accepted.length > arrived, 8_000);
    }
  }
  await passThrough("job_beside_searches");
  await until(() => tabs.answers.has("200"));

  // However slow a search is, it can do no worse than keep its connection.
  const release = await holdOpen(landfall.databaseUrl, "LOCK TABLE sessions");
  await passThrough("job_beside_stuck_pages");
  await until(() =>
    tabs.answers.has("503 Landfall has no free connection to its database. Try again shortly."),
  );
  expect(await healthOf(landfall)).toBe(200);
  await release();
  await tabs.close();

  expect([...tabs.answers].filter((answer) => !/^(200|503)/.test(answer))).toEqual([]);
  await allDelivered(landfall.databaseUrl);
  expect(app.received).toHaveLength(2 * count);
});
