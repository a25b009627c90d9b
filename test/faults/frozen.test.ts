import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "@/lib/common/package-root";
import { createDatabase, query } from "../support/postgres";
import { startPgBouncer } from "../support/proxies";
import { sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";
import { allKept, copiesUnderWay, copyingInto, expectKeptOnce, sendFile, startFileHost } from "./files";
import { LONG, TIME_LIMIT_MS } from "./scale";
import { addApp, allDelivered, connectionsTo, healthOf, holdOpen, launch, sendMany } from "./support";

/** Stops the process inside the transaction that `begin` brings about, just as that has written to `table`. */
async function freezeWriting(pid: number, databaseUrl: string, table: string, begin: () => unknown) {
  const release = await holdOpen(databaseUrl, `LOCK TABLE ${table} IN SHARE MODE`);
  await begin();
  const waiters = `SELECT FROM pg_locks JOIN pg_stat_activity USING (pid)
    WHERE relation = $1::regclass AND NOT granted AND datname = current_database() AND xact_start < query_start`;
  await until(async () => (await query(databaseUrl, waiters, [table])).length);
  process.kill(pid, "SIGSTOP");
  await release();
  await until(async () =>
    (await connectionsTo(databaseUrl)).some(({ state }) => state === "idle in transaction"),
  );
}

/** With the limits that the installation page asks for. */
async function behindPooler(databaseUrl: string): Promise<string> {
  const page = readFileSync(join(PACKAGE_ROOT, "docs/install.md"), "utf8");
  const name = new URL(databaseUrl).pathname.slice(1);
  const statements = page.match(/^ALTER ROLE landfall IN DATABASE landfall SET .*$/gm)!.join("\n");
  await query(databaseUrl, statements.replaceAll("DATABASE landfall", `DATABASE ${name}`));
  const pooler = await startPgBouncer(databaseUrl);
  onTestFinished(pooler.stop);
  return pooler.url;
}

test.each(["directly", "through PgBouncer"])(
  "an instance that is connected %s and freezes with a job locked keeps no other webhook out",
  { timeout: TIME_LIMIT_MS },
  async (way) => {
    const databaseUrl = await createDatabase();
    const url = way === "directly" ? databaseUrl : await behindPooler(databaseUrl);
    const [frozen, other] = await Promise.all([launch({ LANDFALL_ROLE: "web" }, url), launch({}, url)]);
    const app = await addApp(other);
    const expected = { source: "sume", jobId: "job_locked" };
    let stale: Promise<{ status: number }> | undefined;
    await freezeWriting(frozen.pid, databaseUrl, "polls", () => {
      stale = frozen.api("POST", "/jobs", { ...expected, metadata: { from: "frozen" } });
    });

    const retry = other.api("POST", "/jobs", { ...expected, metadata: { from: "other" } });
    const related = sendWebhook(other.webhookPortUrl, expected.jobId);
    const count = LONG ? 800 : 100;
    expect(await sendMany(other, "job_unrelated", count)).toEqual([200]);
    expect([(await related).status, (await retry).status < 300, await healthOf(other)]).toEqual([
      200,
      true,
      200,
    ]);
    await until(() => app.accepted.length === count + 1);

    process.kill(frozen.pid, "SIGCONT");
    expect((await stale)?.status).toBe(503);
    expect((await frozen.api("GET", "/jobs/sume/job_locked")).body).toMatchObject({
      metadata: { from: "other" },
    });
  },
);

test("the work of a frozen instance resumes elsewhere, and once thawed it sends and writes nothing stale", {
  timeout: TIME_LIMIT_MS,
}, async () => {
  const frozen = await launch();
  const { databaseUrl } = frozen;
  const app = await addApp(frozen, { paused: true });
  const count = LONG ? 5_000 : 200;
  await sendMany(frozen, "job", count);

  // It freezes with failures half recorded, more in flight, and forwards that it has read but not sent.
  app.answer = { status: 500, delayMs: 300 };
  await freezeWriting(frozen.pid, databaseUrl, "forward_attempts", () =>
    frozen.api("PATCH", "/destinations/1", { paused: false }),
  );
  const frozenAt = Date.now();
  await launch({ LANDFALL_ROLE: "worker" }, databaseUrl);
  app.answer = {};
  await allDelivered(databaseUrl, 120_000);
  if (LONG) expect(+app.accepted[0].at - frozenAt).toBeLessThan(30_000);

  const sent = app.received.length;
  process.kill(frozen.pid, "SIGCONT");
  await until(async () => (await healthOf(frozen)) === 200);
  await sleep(LONG ? 15_000 : 1_500);
  expect(await frozen.stop()).toBe(0);
  expect([app.received.length, app.accepted.length]).toEqual([sent, count]);
  expect(await query(databaseUrl, "SELECT status, count(*)::int FROM forward_attempts GROUP BY 1")).toEqual([
    { status: 200, count },
  ]);
});

if (LONG) {
  test("a frozen instance's copies are made elsewhere, and once thawed it brings no erased file back", {
    timeout: TIME_LIMIT_MS,
  }, async () => {
    const host = await startFileHost();
    const copying = copyingInto();
    const frozen = await launch(copying);
    const { databaseUrl } = frozen;
    const links = Array.from({ length: 6 }, (_, n) => `${host.url}/${n}.mp4`);
    host.isHolding = true;
    for (const [n, link] of links.entries()) expect(await sendFile(frozen, `job_${n}`, link)).toBe(200);
    await until(() => copiesUnderWay(frozen) === links.length);
    process.kill(frozen.pid, "SIGSTOP");
    // The rest of each file now waits in the frozen instance's sockets.
    host.isHolding = false;

    const other = await launch(copying, databaseUrl);
    await allKept(databaseUrl, 120_000);
    await expectKeptOnce(databaseUrl, copying.LANDFALL_FILES, links);
    await other.api("POST", "/jobs/sume/job_0/erase");
    const rows = () => query(databaseUrl, "SELECT * FROM files ORDER BY id");
    await until(async () => (await rows()).length === links.length - 1);
    const before = await rows();

    process.kill(frozen.pid, "SIGCONT");
    await until(async () => copiesUnderWay(frozen) === 0 && (await healthOf(frozen)) === 200);
    expect(await frozen.stop()).toBe(0);
    expect(await rows()).toEqual(before);
    await expectKeptOnce(databaseUrl, copying.LANDFALL_FILES, links.slice(1));
  });
}
