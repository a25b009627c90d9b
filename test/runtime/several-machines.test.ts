import { setTimeout as sleep } from "node:timers/promises";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { connectTo } from "@/lib/db/connection";
import { refuseWhileInUse } from "@/lib/runtime/backup/in-use";
import { SimulatedApp } from "@/lib/simulators/app";
import { type Landfall, launchLandfall } from "../support/landfall";
import { createDatabase, query } from "../support/postgres";
import { startDocumentedNginx, startPgBouncer } from "../support/proxies";
import { SUME_SECRET, sendWebhook, signedWebhook } from "../support/signed-webhook";

let pooler, databaseUrl: string, first: Landfall, second: Landfall, worker: Landfall;

// Three instances start together on an empty database, through PgBouncer.
beforeAll(async () => {
  databaseUrl = await createDatabase("TEMPLATE template0");
  pooler = await startPgBouncer(databaseUrl);
  const launch = (LANDFALL_ROLE: string) =>
    launchLandfall({ databaseUrl: pooler.url, env: { LANDFALL_ROLE, SUME_WEBHOOK_SECRET: SUME_SECRET } });
  [first, second, worker] = await Promise.all([launch("web"), launch("web"), launch("worker")]);
});
afterAll(async () => {
  await Promise.all([first, second, worker].map((instance) => instance?.stop()));
  await pooler?.stop();
});

test("copies sent to both instances at once make one event", async () => {
  const doors = [first.url, second.url, first.webhookPortUrl, second.webhookPortUrl];
  const replies = await Promise.all(
    Array.from({ length: 40 }, (_, n) => sendWebhook(doors[n % 4]!, "job_shared")),
  );
  expect(replies.map(({ verdict }) => verdict).sort()).toEqual(["accepted", ...Array(39).fill("duplicate")]);
  expect(await query(databaseUrl, "SELECT duplicates FROM jobs")).toEqual([{ duplicates: 39 }]);
});

test("what one instance receives, the worker forwards to a destination made on the other", async () => {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  const { body } = await first.api("POST", "/destinations", { name: "App", url: app.url });
  app.secret = body.secret;
  await sendWebhook(second.url, "job_forwarded");
  await expect
    .poll(() => app.accepted, { timeout: 20_000 })
    .toMatchObject([{ json: { data: { jobId: "job_forwarded" } } }]);
  await first.api("DELETE", `/destinations/${body.id}`);
});

test("a secret that is changed on one instance holds on the other two seconds later", async () => {
  const send = async () => {
    const request = { method: "POST", ...signedWebhook("job_rotated") } as RequestInit;
    return (await fetch(`${second.url}/api/webhooks/rotated`, request)).json();
  };
  await first.api("POST", "/sources", { slug: "rotated", provider: "sume", secrets: ["the-earlier-secret"] });
  await expect.poll(send, { timeout: 20_000 }).toMatchObject({ reason: "signature_mismatch" });
  await first.api("PATCH", "/sources/rotated", { secrets: [SUME_SECRET] });
  await sleep(2000);
  expect(await send()).toMatchObject({ verdict: "accepted" });
});

test("a worker answers health and metrics, and takes no webhooks", async () => {
  expect((await fetch(`${worker.url}/api/health`)).status).toBe(200);
  expect(await sendWebhook(worker.url, "job_astray")).toMatchObject({ status: 404 });
  expect((await fetch(`${worker.url}/api/v1/metrics`)).status).toBe(401);
  const headers = { authorization: `Bearer ${worker.token}` };
  expect(await (await fetch(`${worker.url}/api/v1/metrics`, { headers })).text()).toMatch(/^landfall_/m);
  expect(worker.webhookPortUrl).toBeNull();
});

test("the documented nginx block passes large webhooks, and nothing but webhooks", async () => {
  const nginx = await startDocumentedNginx(first.webhookPortUrl);
  onTestFinished(nginx.stop);
  expect(await sendWebhook(nginx.url, "job_large", 3 * 2 ** 20)).toMatchObject({ verdict: "accepted" });
  for (const path of ["/", "/api/v1/jobs", "/api/health"]) {
    expect((await fetch(nginx.url + path)).status).toBe(404);
  }
});

async function checkUnused() {
  const client = await connectTo(pooler.url);
  await refuseWhileInUse(client).finally(() => client.end());
}

test("a restore sees the instances through the pooler", async () => {
  await expect(checkUnused()).rejects.toThrow("stop every instance");
});

test("all stop cleanly, having logged no trouble", async () => {
  for (const instance of [first, second, worker]) {
    expect(await instance.stop()).toBe(0);
    expect(instance.output()).not.toMatch(
      /"level":"(warn|error)"(?!.*"source":"rotated"|.*"unknown_source")/,
    );
  }
});

test("the connections that the pooler keeps for them do not hold up a restore", async () => {
  const kept =
    "SELECT FROM pg_stat_activity WHERE application_name LIKE 'landfall %' AND datname = current_database()";
  expect(await query(databaseUrl, kept)).not.toEqual([]);
  await checkUnused();
});
