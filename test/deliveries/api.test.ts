import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";
import { promisify } from "node:util";
import pg from "pg";
import { afterAll, beforeAll, expect, test } from "vitest";
import { curlCommand } from "@/components/deliveries/curl-command";
import { providers } from "@/lib/providers/registry";
import { freshSources } from "@/lib/sources/cache";
import { query, useDatabase } from "../support/database";
import { type Landfall, launchLandfall } from "../support/landfall";
import { until } from "../support/waiting";
import { completed, send, storedRow, sumeSource } from "./support";

const database = useDatabase({ LANDFALL_LOG_LEVEL: "silent" });
let landfall: Landfall;

beforeAll(async () => {
  landfall = await launchLandfall({ databaseUrl: database.url });
});
afterAll(() => landfall.stop());

test("no reply, log line or stored row holds a secret or a key", async () => {
  const [first, second, apiKey] = [randomUUID(), randomUUID(), randomUUID()];
  const replies: unknown[] = [];
  const call = async (status: number, method: string, path: string, body?: unknown) => {
    const reply = await landfall.api(method, path, body);
    expect(reply.status, `${method} ${path}`).toBe(status);
    replies.push(reply.body);
    return reply.body;
  };

  const source = {
    slug: "private",
    provider: "sume",
    secrets: [first],
    apiKey,
    apiUrl: "http://127.0.0.1:1",
  };
  const { secrets } = await call(201, "POST", "/sources", source);
  await call(409, "POST", "/sources", source);
  await call(400, "PATCH", "/sources/private", { secrets: [`"${second}"`] });
  await call(400, "PATCH", "/sources/private", { secrets: second, apiKey: `Bearer ${apiKey}` });
  await call(200, "POST", "/sources/private/secrets", { secret: second });
  await call(200, "DELETE", `/sources/private/secrets/${secrets[0].id}`);
  await call(200, "POST", "/sources/private/test");
  // This process is another instance, which would take up to two seconds to hear of the source.
  await freshSources();
  const { deliveryId } = await send("private", first, completed("leaky"), { headers: { "x-note": second } });
  expect(await call(401, "POST", `/deliveries/${deliveryId}/recover`)).toMatchObject({ verdict: "rejected" });
  for (const path of ["/sources", "/sources/private", "/deliveries", `/deliveries/${deliveryId}`, "/audit"]) {
    await call(200, "GET", path);
  }

  const rows = await query(
    database.url,
    "SELECT * FROM sources, source_secrets, (SELECT headers FROM deliveries) AS d",
  );
  const everything = JSON.stringify([replies, rows, landfall.output()]);
  for (const secret of [first, second, apiKey]) {
    expect(everything).not.toContain(secret.slice(0, 8));
    expect(everything).not.toContain(secret.slice(-8));
  }
});

test("a body comes back byte for byte, as a download", async () => {
  const body = Buffer.from("\xef\xbb\xbf<script>\xe9\0</script>\r\n", "latin1");
  const { deliveryId } = await send("sume", null, body, { headers: { "content-type": "text/html" } });
  const response = await fetch(`${landfall.url}/api/v1/deliveries/${deliveryId}/body`, {
    headers: { authorization: `Bearer ${landfall.token}` },
  });
  expect(Buffer.from(await response.arrayBuffer())).toEqual(body);
  expect(Object.fromEntries(response.headers)).toMatchObject({
    "content-type": "application/octet-stream",
    "content-disposition": expect.stringMatching(/^attachment/),
    "x-content-type-options": "nosniff",
  });
});

test.each([
  ["quotes and substitutions", Buffer.from("@it's `echo a` $(echo b) $HOME \\ !!\n\n")],
  ["bytes that are not text", Buffer.from([0, 13, 10, 9, 0xe9, 0xff])],
  ["nothing", Buffer.alloc(0)],
])("the curl command sends %s unchanged", async (_, body) => {
  const signature = providers.sume.sign!(body, "any", new Date());
  const headers = { ...signature, "x-odd": "it's $(echo c)\t\xe9 %s", "x-empty": "" };
  const command = curlCommand(
    {
      url: `${landfall.url}/api/webhooks/sume`,
      query: "who=it's[1]&token=[masked]&order=7",
      headers: { ...headers, host: "example.test", cookie: "[masked]" },
    },
    body,
  );
  const { deliveryId } = JSON.parse((await promisify(exec)(command)).stdout);
  const stored = await storedRow(deliveryId);
  expect(Buffer.from(stored.body!)).toEqual(body);
  expect(JSON.parse(stored.headers)).toMatchObject(headers);
  expect(stored.query).toBe("who=it's[1]&order=7");
  expect(stored.headers).not.toMatch(/cookie|content-type|example\.test/);
});

test.each([
  [404, "GET", "/deliveries/not-an-id"],
  [404, "GET", `/deliveries/${randomUUID()}/body`],
  [404, "POST", "/deliveries/%27/recover"],
  [400, "GET", "/deliveries?verdict=refused"],
  [400, "GET", "/deliveries?cursor=abc"],
  [200, "GET", "/deliveries?from=0001-01-01&to=9999-12-31"],
  [400, "GET", `/deliveries/${randomUUID()}/reading?settings=[`],
  [404, "GET", "/deliveries/recovery?takeInAt=nobody"],
  [404, "POST", "/bulk/7/cancel"],
  [404, "DELETE", "/sources/sume/secrets/99999999999"],
  [409, "POST", "/sources/sume/test"],
])("answers %i to %s %s", async (status, method, path) => {
  expect((await landfall.api(method, path)).status).toBe(status);
});

test("a bulk recovery survives kill -9 in the middle of a batch, with exact counts", async () => {
  const slug = await sumeSource();
  const sent = await Promise.all(
    Array.from({ length: 1_200 }, (_, index) => send(slug, "right", completed(`killed-${index}`))),
  );
  await landfall.api("PATCH", `/sources/${slug}`, { secrets: ["right"] });

  // A lock on the newest delivery holds the run in its second batch.
  const blocker = new pg.Client(database.url);
  await blocker.connect();
  await blocker.query("BEGIN");
  await blocker.query("SELECT FROM deliveries WHERE id = $1 FOR UPDATE", [sent.at(-1).deliveryId]);
  const { status, body: started } = await landfall.api("POST", "/deliveries/recovery", { source: slug });
  expect({ status, total: started.total }).toEqual({ status: 202, total: 1_200 });
  const progress = async () => (await landfall.api("GET", `/bulk/${started.id}`)).body;
  await until(
    async () =>
      (
        await query(
          database.url,
          "SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event = 'transactionid'",
        )
      ).length,
  );
  expect(await progress()).toMatchObject({ state: "running", done: 1_000 });

  await landfall.kill();
  await blocker.end();
  // Stands in for waiting out the dead process's heartbeat.
  await query(database.url, "UPDATE landfall_work.job SET heartbeat_on = heartbeat_on - interval '15 s'");
  landfall = await launchLandfall({ databaseUrl: database.url });
  await until(async () => (await progress()).state !== "running");
  expect(await progress()).toMatchObject({ state: "done", done: 1_200, tallies: { accepted: 1_200 } });
  const changes = await query(
    database.url,
    "SELECT count(*)::int FROM outcome_changes WHERE job_id LIKE 'killed-%'",
  );
  expect(changes).toEqual([{ count: 1_200 }]);
});
