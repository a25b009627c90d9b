import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { SimulatedApp } from "@/lib/simulators/app";
import { fetchApiDocument } from "../support/api-document";
import { runCommand, spawnCommand } from "../support/command";
import { query } from "../support/database";
import { type Landfall, launchLandfall } from "../support/landfall";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";

const env = { SUME_WEBHOOK_SECRET: SUME_SECRET };
let landfall: Landfall;

beforeAll(async () => {
  landfall = await launchLandfall({ env });
});
afterAll(() => landfall.stop());

test("through the API, an app gets resends with late facts, and the notices that it asks for", async () => {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  const { body: destination } = await landfall.api("POST", "/destinations", { name: "Shop", url: app.url });
  app.secret = destination.secret;
  const gotOf = (jobId: string) => app.accepted.filter(({ json }) => json.data.jobId === jobId);

  expect((await landfall.api("POST", `/destinations/${destination.id}/test`)).body.status).toBe(200);
  await sendWebhook(landfall.url, "a/b?c");
  const path = `/jobs/sume/${encodeURIComponent("a/b?c")}`;
  const delivered = (attempts: number) =>
    until(async () =>
      (await landfall.api("GET", `${path}/forwards`)).body.data.find(
        (each: any) => each.state === "delivered" && each.attempts === attempts,
      ),
    );
  const { webhookId } = await delivered(1);
  expect((await landfall.api("POST", `${path}/resend`)).body).toEqual({ queued: 1 });
  await delivered(2);

  expect(gotOf("a/b?c").map(({ id }) => id)).toEqual([webhookId, webhookId]);
  const listed = async (filter: string) => (await landfall.api("GET", `/jobs?${filter}`)).body.data;
  expect(await listed("forwarding=delivered&minAttempts=2")).toMatchObject([
    { forwarding: { state: "delivered", attempts: 2 } },
  ]);
  expect([await listed("forwarding=dead"), await listed("minAttempts=3")]).toEqual([[], []]);

  const newest = (jobId: string) =>
    gotOf(jobId)
      .map(({ json }): any => json.data)
      .sort((one, other) => one.rank - other.rank || one.revision - other.revision)
      .at(-1);
  await query(landfall.databaseUrl, "UPDATE jobs SET cost_usd = 0.25");
  // An immediate resend would be taken for the second half of a double click.
  await query(landfall.databaseUrl, "UPDATE forwards SET queued_at = queued_at - interval '1 minute'");
  await landfall.api("POST", `${path}/resend`);
  await delivered(3);
  expect(newest("a/b?c")).toMatchObject({ outcome: "completed", costUsd: 0.25 });

  const { nextCursor } = (await landfall.api("GET", "/outcomes")).body;
  const events = ["job.completed", "job.updated", " Job.Given_Up "];
  await landfall.api("PATCH", `/destinations/${destination.id}`, { events });
  await landfall.api("POST", "/jobs", { source: "sume", jobId: "slow" });
  await landfall.api("DELETE", "/jobs/sume/slow/poll");
  expect((await until(() => gotOf("slow")[0])).json).toMatchObject({
    type: "job.given_up",
    data: { costUsd: null },
  });
  await sendWebhook(landfall.url, "slow");
  await query(landfall.databaseUrl, "UPDATE jobs SET cost_usd = 0.5 WHERE job_id = 'slow'");
  for (const table of ["forwards", "feed_notices"])
    await query(landfall.databaseUrl, `UPDATE ${table} SET due_at = now()`);
  const forwards = async () => (await landfall.api("GET", "/jobs/sume/slow/forwards")).body.data;
  await until(async () => (await forwards()).every(({ state }: any) => state === "delivered"));
  const [, , givenUp] = await forwards();
  await landfall.api("POST", `/destinations/${destination.id}/forwards/${givenUp.id}/resend`);
  await until(async () => (await forwards())[2].attempts === 2);
  expect(newest("slow")).toMatchObject({ outcome: "completed", costUsd: 0.5 });

  const { checkForward } = await fetchApiDocument(landfall.url, landfall.token);
  const bodies = await until(async () => {
    const { data } = (await landfall.api("GET", `/outcomes?cursor=${nextCursor}&events=${events}`)).body;
    const slow = data
      .map(({ body }: any) => JSON.parse(body))
      .filter(({ data }: any) => data.jobId === "slow");
    return slow.length === 3 && slow;
  });
  expect(bodies.map(({ type }: any) => type)).toEqual(["job.given_up", "job.completed", "job.updated"]);
  bodies.forEach(checkForward);
  await landfall.api("DELETE", `/destinations/${destination.id}`);
});

test("listen brings the types that it is asked for, and names the ones that there are", async () => {
  const app = await SimulatedApp.start();
  const folder = mkdtempSync(join(tmpdir(), "landfall-listen-"));
  const options = { env: { LANDFALL_API_TOKEN: landfall.token, LANDFALL_DATA_DIR: folder } };
  const args = ["listen", "--from", landfall.url, "--forward-to", app.url, "--events"];
  const listen = spawnCommand([...args, "job.failed, job.given_up"], options);
  onTestFinished(async () => {
    listen.child.kill();
    await Promise.all([listen.ended, app.close()]);
    rmSync(folder, { recursive: true });
  });
  expect(await runCommand([...args, "updated"], options)).toMatchObject({
    code: 1,
    stderr: expect.stringMatching(/--events must be one of: .*job\.updated/),
  });

  await listen.printed(/Forwarding from/);
  await sendWebhook(landfall.url, "not-asked-for");
  await landfall.api("POST", "/jobs", { source: "sume", jobId: "silent" });
  await landfall.api("DELETE", "/jobs/sume/silent/poll");
  await listen.printed(/200 job\.given_up sume\/silent/);
  expect(app.accepted.filter(({ json }) => json.type !== "job.given_up")).toEqual([]);
});

test.each([
  ["POST", "/destinations", { name: " ", url: "http://127.0.0.1" }, 400],
  ["POST", "/destinations", { name: "App", url: "http://127.0.0.1", sources: ["nope"] }, 400],
  ["POST", "/destinations", { name: "App", url: "http://127.0.0.1", outcomes: ["pending"] }, 400],
  ["POST", "/destinations", { name: "App", url: "http://127.0.0.1", events: [] }, 400],
  ["POST", "/destinations", { name: "App", url: "http://127.0.0.1", events: ["job.pending"] }, 400],
  ["GET", "/outcomes?events=updated", undefined, 400],
  ["GET", "/outcomes?events=,", undefined, 400],
  ["GET", "/destinations/99999999999", undefined, 400],
  ["GET", "/destinations/999/forwards", undefined, 404],
  ["GET", "/destinations/999/forwards/999999999999999999/attempts", undefined, 404],
  ["GET", "/destinations?cursor=x", undefined, 400],
  ["POST", "/jobs/sume/unknown/resend", undefined, 404],
  ["DELETE", "/alert-channels/999", undefined, 404],
])("%s %s with %j is a %d", async (method, path, body, status) => {
  expect((await landfall.api(method, path, body)).status).toBe(status);
});

test("the concurrency limit holds over two instances, and one takes up the work of the other when it is killed", async () => {
  const app = await SimulatedApp.start();
  onTestFinished(() => app.close());
  app.secret = (
    await landfall.api("POST", "/destinations", { name: "App", url: app.url, concurrency: 3 })
  ).body.secret;
  app.answer = { hang: true };
  const killed = landfall;
  await Promise.all([0, 1, 2].map((index) => sendWebhook(killed.url, `held-${index}`)));
  await until(() => app.received.length === 3);

  landfall = await launchLandfall({ env, databaseUrl: killed.databaseUrl });
  for (let index = 0; index < 20; index++)
    await sendWebhook((index % 2 ? killed : landfall).url, `queued-${index}`);
  app.answer = { delayMs: 5 };
  await killed.kill();

  await until(() => new Set(app.accepted.map(({ id }) => id)).size === 23, 50_000);
  expect(new Set(app.received.map(({ id, json }) => `${id} ${json.data.jobId}`)).size).toBe(23);
  expect(app.peakConcurrency).toBe(3);
});
