import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { afterAll, beforeAll, expect, test } from "vitest";
import { privateDatabaseUrl } from "@/lib/runtime/postgres/cluster";
import { runCommand } from "../support/command";
import { type Landfall, launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { SUME_SECRET, sendWebhook, signedWebhook } from "../support/signed-webhook";

// Closed to other users, as root's home is, and too long a path for a socket.
const closedFolder = mkdtempSync(join(tmpdir(), "landfall-home-"));
const dataDir = join(closedFolder, "it's a, long näme ".repeat(5), "data");
const pidFile = join(dataDir, "postgres/cluster/postmaster.pid");
const env = { LANDFALL_DATA_DIR: dataDir, SUME_WEBHOOK_SECRET: SUME_SECRET };
const postgresPid = () => Number.parseInt(readFileSync(pidFile, "utf8"), 10);
const SOON = { timeout: 30_000 };

// The tests follow one data folder through its life, in order.
let landfall: Landfall;
beforeAll(async () => {
  landfall = await launchLandfall({ env });
});
afterAll(async () => {
  await landfall.stop();
  rmSync(closedFolder, { recursive: true });
});

test("the first start makes a durable, private cluster and prints the webhook URLs", async () => {
  expect(await sendWebhook(landfall.url, "job_first")).toMatchObject({ status: 200, verdict: "accepted" });
  expect(landfall.output()).toContain(`${landfall.webhookPortUrl}/api/webhooks/openrouter`);
  const [facts] = await query(
    privateDatabaseUrl(dataDir),
    "SELECT current_setting('fsync') AS fsync, current_setting('listen_addresses') AS tcp, 'É' ILIKE 'é' AS folds",
  );
  expect(facts).toEqual({ fsync: "on", tcp: "", folds: true });
  const modes = [closedFolder, dataDir, join(dataDir, "secret-key")].map(
    (path) => statSync(path).mode & 0o777,
  );
  expect(modes).toEqual([0o700, 0o700, 0o600]);
});

test("a webhook that offers to upgrade its connection is answered like any other", async () => {
  const { headers, body } = signedWebhook("job_upgrade");
  const options = { method: "POST", headers: { ...headers, connection: "Upgrade", upgrade: "h2c" } };
  const [response] = await once(request(`${landfall.url}/api/webhooks/sume`, options).end(body), "response");
  expect(await json(response)).toMatchObject({ verdict: "accepted" });
});

test("standard output holds only JSON when it is not a terminal", () => {
  const lines = landfall.stdout().trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).msg)).toContain("Listening");
});

test("a second start on the folder gets one line, and disturbs nothing", async () => {
  const before = postgresPid();
  const { code, output } = await runCommand(["start"], { env: { ...env, PORT: "0" } });
  expect([code, output]).toEqual([1, expect.stringMatching(/^landfall: The data folder .* is in use.*\n$/)]);
  expect(postgresPid()).toBe(before);
});

test("Postgres is started again when it dies", async () => {
  const before = postgresPid();
  process.kill(before, "SIGKILL");
  await expect.poll(postgresPid, SOON).toSatisfy((pid) => pid !== before && pid < 2 ** 31 - 1);
  await expect
    .poll(() => sendWebhook(landfall.url, "job_first"), SOON)
    .toMatchObject({ verdict: "duplicate" });
});

test("after kill -9, Postgres stops by itself and the next start has the data", async () => {
  const leftBehind = readFileSync(pidFile, "utf8");
  await landfall.kill();
  await expect.poll(() => existsSync(pidFile), SOON).toBe(false);
  // As after a power cut: the file is still there, and its process id now belongs to something else.
  writeFileSync(pidFile, leftBehind.replace(/^\d+/, String(process.pid)));
  landfall = await launchLandfall({ env });
  expect(await sendWebhook(landfall.webhookPortUrl, "job_first")).toMatchObject({ verdict: "duplicate" });
});

test("SIGTERM finishes the requests in flight on both ports, then stops Postgres", async () => {
  const inFlight = await Promise.all(
    [landfall.url, landfall.webhookPortUrl].map(async (origin, index) => {
      const { headers, body } = signedWebhook(`job_in_flight_${index}`);
      const options = { method: "POST", headers: { ...headers, expect: "100-continue" } };
      const sending = request(`${origin}/api/webhooks/sume`, options);
      await once(sending, "continue");
      return () => once(sending.end(body), "response").then(([response]) => json(response));
    }),
  );
  const stopped = landfall.stop();
  await expect.poll(landfall.output, SOON).toContain("Stopping");
  await expect(fetch(`${landfall.url}/api/health`)).rejects.toThrow();

  const replies = await Promise.all(inFlight.map((finish) => finish()));
  expect(replies).toMatchObject([{ verdict: "accepted" }, { verdict: "accepted" }]);
  expect(await stopped).toBe(0);
  expect(existsSync(pidFile)).toBe(false);
});

test("a lost key file is reported, not replaced", async () => {
  rmSync(join(dataDir, "secret-key"));
  const { code, output } = await runCommand(["start"], { env: { ...env, PORT: "0" } });
  expect([code, output]).toEqual([1, expect.stringMatching(/^landfall: .*secret-key is missing.*\n$/)]);
  expect([existsSync(join(dataDir, "secret-key")), existsSync(pidFile)]).toEqual([false, false]);
});
