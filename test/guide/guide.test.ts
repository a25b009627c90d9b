import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Ajv2020 } from "ajv/dist/2020.js";
import fc from "fast-check";
import pg from "pg";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { FORWARD_TYPES } from "@/lib/forwarding/words";
import { SimulatedApp } from "@/lib/simulators/app";
import type { Loopback } from "@/lib/simulators/loopback";
import { Simulator } from "@/lib/simulators/simulator";
import type { SimulatedJob } from "@/lib/simulators/types";
import { fetchApiDocument } from "../support/api-document";
import { type Landfall, launchLandfall } from "../support/landfall";
import { createDatabase } from "../support/postgres";
import { freePort, until } from "../support/waiting";
import { curlExamples } from "./manual";
import { blockOf, GUIDE, NEXT_ROUTE, runIn, writeProject } from "./project";
import { listenForSubmits } from "./sume-submit";

const store = mkdtempSync(join(tmpdir(), "landfall-files-"));
let landfall: Landfall;
let landfallDb: pg.Pool;
let api: Awaited<ReturnType<typeof fetchApiDocument>>;
let sume: Simulator;
let submits: Loopback;
let folder: string;
let server: ChildProcess;
let destination: { id: number; url: string; secret: string };
let shop: { db: pg.Pool; submit(order: string, customer: string, prompt: string): Promise<void> };
let nextRoute: { POST(request: Request): Promise<Response> };

async function call(method: string, path: string, body?: object) {
  const reply = await landfall.api(method, path, body);
  expect(reply.status, JSON.stringify(reply.body)).toBeLessThan(300);
  return reply.body;
}

beforeAll(async () => {
  landfall = await launchLandfall({
    env: { LANDFALL_FILES: store, LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1", LANDFALL_FILES_MIN_FREE: "0" },
  });
  landfallDb = new pg.Pool({ connectionString: landfall.databaseUrl });
  api = await fetchApiDocument(landfall.url, landfall.token);
  sume = await Simulator.start("sume");
  submits = await listenForSubmits(sume);
  const source = await call("PATCH", "/sources/sume", sume.sourceInput());
  const port = await freePort();
  destination = await call("POST", "/destinations", {
    ...JSON.parse(GUIDE.match(/--json '(.*?)'/s)![1]!),
    url: `http://127.0.0.1:${port}/webhooks/landfall`,
  });
  Object.assign(process.env, {
    LANDFALL_URL: landfall.url,
    LANDFALL_API_TOKEN: (await call("POST", "/tokens", { name: "shop", scopes: ["expect"] })).token,
    WEBHOOK_URL: landfall.url + new URL(source.webhookUrl).pathname,
    SUME_API_URL: submits.url,
    SUME_API_KEY: sume.apiKey,
    DATABASE_URL: await createDatabase(""),
    FORWARD_SECRET: destination.secret,
    PORT: String(port),
  });
  folder = writeProject(api.document);
  shop = await import(join(folder, "orders.ts"));
  nextRoute = await import(join(folder, NEXT_ROUTE));
  await shop.db.query(blockOf("schema.sql"));
  server = spawn(process.execPath, ["--import", "tsx", "server.ts"], {
    cwd: folder,
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(server.stdout!, "data");
});

afterAll(async () => {
  server.kill();
  await Promise.all([landfall.stop(), sume.close(), submits.close(), shop.db.end(), landfallDb.end()]);
  for (const each of [folder, store]) rmSync(each, { recursive: true });
});

/** Waits for `check`, with the planned updates, and the next read of a cost that has settled, brought forward. */
const soon = <Value>(job: SimulatedJob, check: () => Value | Promise<Value>) =>
  until(async () => {
    await landfallDb.query(`UPDATE forwards SET due_at = now() WHERE due_at > now() AND state = 'pending'`);
    if (job.costFinal)
      await landfallDb.query("UPDATE polls SET due_at = now() WHERE due_at > now() AND job_id = $1", [
        job.id,
      ]);
    return check();
  });

async function newOrder(jobId: string | null = null, id: string = randomUUID()) {
  await shop.db.query(
    "INSERT INTO orders (id, deposit_usd, charged_usd, job_id) VALUES ($1, 0.25, 0.25, $2)",
    [id, jobId],
  );
  return id;
}

async function orderOf(jobId: string) {
  const { rows } = await shop.db.query(
    `SELECT status, file_url AS file, charged_usd::float8 AS charged,
       array(SELECT usd::float8 FROM ledger WHERE order_id = orders.id ORDER BY id) AS ledger,
       (SELECT deposit_usd + coalesce(sum(usd), 0) FROM ledger WHERE order_id = orders.id)::float8 AS paid
     FROM orders WHERE job_id = $1`,
    [jobId],
  );
  return rows[0];
}

const orderWhen = (job: SimulatedJob, check: (order: any) => boolean) =>
  soon(job, async () => [await orderOf(job.id)].find(check));

const newestJob = () => [...sume.jobs.values()].at(-1)!;

async function submitted() {
  await shop.submit(await newOrder(), "Ann & Co", "A lighthouse");
  return newestJob();
}

describe("the guide's app", () => {
  test("has 50 lines at most, as the formatter lays them out", () => {
    const code = blockOf("orders.ts");
    const formatted = execFileSync("node_modules/.bin/biome", ["format", "--stdin-file-path=orders.ts"], {
      input: code,
      encoding: "utf8",
    });
    expect(formatted).toBe(code);
    expect(code.trimEnd().split("\n").length).toBeLessThanOrEqual(50);
  });

  test("records a link that serves the file, and then bills the late cost", async () => {
    await runIn(folder, ["tsx", "checkout.ts"]);
    const job = newestJob();
    await sume.finish(job);
    const { file, ...completed } = await orderWhen(job, ({ status }) => status === "completed");
    expect(completed).toMatchObject({ charged: 0.25, ledger: [] });

    const digest = async (url: string) =>
      createHash("sha256")
        .update(Buffer.from(await (await fetch(url)).arrayBuffer()))
        .digest("hex");
    expect(new URL(file).pathname).toMatch(/^\/files\//);
    expect(await digest(landfall.url + new URL(file).pathname)).toBe(await digest(sume.mediaUrl(job)));

    job.costFinal = true;
    const billed = await orderWhen(job, ({ ledger }) => ledger.length > 0);
    expect(billed).toMatchObject({ status: "completed", file, charged: 0.06, ledger: [-0.19] });
  });

  test.each(["failed", "canceled"] as const)("refunds a job that is %s", async (outcome) => {
    const job = await submitted();
    await sume.finish(Object.assign(job, { costFinal: true }), outcome);
    const order = await orderWhen(job, ({ status }) => status !== "open");
    expect(order).toMatchObject({ status: outcome, file: null, charged: 0, ledger: [-0.25] });
  });

  test("refunds a job that is given up, and bills it when it completes after all", async () => {
    const job = await submitted();
    await call("DELETE", `/jobs/sume/${job.id}/poll`);
    const givenUp = await orderWhen(job, ({ status }) => status !== "open");
    expect(givenUp).toMatchObject({ status: "given up", charged: 0, ledger: [-0.25] });

    await sume.finish(job);
    await orderWhen(job, ({ status }) => status === "completed");
    Object.assign(job, { costUsd: 0.4, costFinal: true });
    expect(await orderWhen(job, ({ charged }) => charged > 0.25)).toMatchObject({
      file: expect.stringContaining("/files/"),
      charged: 0.4,
      ledger: [-0.25, 0.25, 0.15],
    });
  });

  test("runs one job for an order that is submitted twice, labelled in its URL and in Landfall", async () => {
    const [order, before] = [await newOrder(), sume.jobs.size];
    for (const _ of [1, 2]) await shop.submit(order, "Ann & Co", "A lighthouse");
    const { id, webhookUrl } = newestJob();
    const metadata = { customer: "Ann & Co", order };
    expect(sume.jobs.size).toBe(before + 1);
    expect(Object.fromEntries(new URL(webhookUrl!).searchParams)).toEqual(metadata);
    expect(await call("GET", `/jobs/sume/${id}`)).toMatchObject({ outcome: "pending", metadata });
  });

  test("keeps an order with its first job when the provider runs a second", async () => {
    const order = await newOrder();
    const webhookUrl = `${process.env.WEBHOOK_URL}?order=${order}`;
    const first = sume.createJob({ webhookUrl, costFinal: false });
    await sume.finish(first);
    await orderWhen(first, (found) => found?.status === "completed");

    await shop.submit(order, "Ann & Co", "A lighthouse");
    const second = newestJob();
    await sume.finish(Object.assign(second, { costFinal: true }), "failed");
    const path = `/jobs/sume/${second.id}`;
    await soon(second, async () => (await call("GET", path)).forwarding?.state === "delivered");
    expect(await orderOf(second.id)).toBeUndefined();
    expect(await orderOf(first.id)).toMatchObject({ status: "completed", charged: 0.25, ledger: [] });
  });

  test("bills a late cost whose revision a restore has taken back", async () => {
    const job = await submitted();
    await sume.finish(job);
    await orderWhen(job, ({ status }) => status === "completed");
    // As after a restore, the app has seen revisions that Landfall has not.
    await shop.db.query("UPDATE orders SET revision = revision + 100 WHERE job_id = $1", [job.id]);
    await shop.db.query(blockOf("restored.sql"));
    job.costFinal = true;
    const billed = await orderWhen(job, ({ ledger }) => ledger.length > 0);
    expect(billed).toMatchObject({ charged: 0.06, ledger: [-0.19] });
  });

  test("takes a test forward, and refuses one that is not signed", async () => {
    expect((await call("POST", `/destinations/${destination.id}/test`)).status).toBe(204);
    expect((await fetch(destination.url, { method: "POST", body: "{}" })).status).toBe(401);
  });
});

/** A real forward, and the order that it must leave if no later one arrives. */
interface Stage {
  body: string;
  order: { status: string; charged: number; file: unknown };
}

/** Two eventful jobs. They are OpenRouter's, since Sume cannot change an outcome. */
async function recordHistories(): Promise<Stage[][]> {
  const app = await SimulatedApp.start();
  const router = await Simulator.start("openrouter", {
    webhookUrl: `${landfall.url}/api/webhooks/openrouter`,
  });
  onTestFinished(async () => void (await Promise.all([app.close(), router.close()])));
  await call("PATCH", "/sources/openrouter", router.sourceInput());
  await call("POST", "/destinations", { name: "Recorder", url: app.url, events: FORWARD_TYPES });

  async function record(steps: string[]) {
    const job = router.createJob({ costFinal: false, query: { order: "ORDER_ID" } });
    const path = `/jobs/openrouter/${job.id}`;
    await call("POST", "/jobs", { source: "openrouter", jobId: job.id, metadata: job.query });
    const stages: Stage[] = [];
    for (const [index, step] of steps.entries()) {
      const { status, charged } = stages.at(-1)?.order ?? { status: "open", charged: 0.25 };
      const end = (ending: "completed" | "failed") =>
        router.deliver(router.end(job, ending, new Date(job.createdAt.getTime() + index * 1000)));
      const next = async (order: Stage["order"], isIt: (forward: any) => boolean) => {
        const { json, body } = await soon(job, () =>
          app.received.find(({ json }) => json.data.jobId === job.id && isIt(json)),
        );
        api.checkForward(json);
        stages.push({ body: body.replaceAll(job.id, "JOB_ID"), order });
      };
      const file = expect.stringContaining("/files/");
      if (step === "give up") {
        await call("DELETE", `${path}/poll`);
        await next({ status: "given up", charged: 0, file: null }, ({ type }) => type === "job.given_up");
      } else if (step === "fail") {
        await end("failed");
        await next({ status: "failed", charged: 0, file: null }, ({ type }) => type === "job.failed");
      } else if (step === "complete") {
        await end("completed");
        await next({ status: "completed", charged: 0.25, file }, ({ type }) => type === "job.completed");
      } else if (step === "cost") {
        job.costFinal = true;
        await next({ status, charged: 0.06, file }, ({ data }) => data.costUsd === 0.06);
      } else {
        await soon(job, async () => (await call("POST", `${path}/erase`)).state === "erased");
        await call("POST", `${path}/resend`);
        await next({ status, charged, file: null }, ({ data }) => data.metadata === null);
      }
    }
    return stages;
  }
  return Promise.all([
    record(["give up", "fail", "complete", "cost", "erase"]),
    record(["complete", "cost", "fail", "erase"]),
  ]);
}

test("the Next.js route leaves an order as its newest forward says, whatever their order, repeats and overlap", async () => {
  const histories = await recordHistories();
  const signer = new Webhook(destination.secret);
  function post(body: string) {
    const [id, now] = ["msg_1", new Date()];
    const headers = {
      "webhook-id": id,
      "webhook-timestamp": String(Math.floor(now.getTime() / 1000)),
      "webhook-signature": signer.sign(id, now, body),
    };
    return nextRoute.POST(new Request(destination.url, { method: "POST", headers, body }));
  }

  const arrivals = fc.constantFrom(...histories).chain((stages) =>
    fc.record({
      stages: fc.constant(stages),
      /** Those in one batch arrive at once. */
      batches: fc.array(fc.array(fc.nat(stages.length - 1), { minLength: 1, maxLength: 5 }), {
        minLength: 1,
        maxLength: 4,
      }),
      beatsSubmit: fc.boolean(),
    }),
  );
  const property = fc.asyncProperty(arrivals, async ({ stages, batches, beatsSubmit }) => {
    const jobId = randomUUID();
    // No job is erased within the moment that its submit takes.
    const isEarly = beatsSubmit && !batches[0]!.includes(stages.length - 1);
    const order = await newOrder(isEarly ? null : jobId);
    let newest = 0;
    for (const batch of batches) {
      const bodies = batch.map((at) =>
        stages[at]!.body.replaceAll("JOB_ID", jobId).replace("ORDER_ID", order),
      );
      for (const { status } of await Promise.all(bodies.map(post))) expect(status).toBe(204);
      newest = Math.max(newest, ...batch);
      const { ledger, ...state } = await orderOf(jobId);
      const expected = stages[newest]!.order;
      expect(state).toEqual({ ...expected, paid: expected.charged });
      expect(ledger.length).toBeLessThanOrEqual(new Set(batches.flat()).size);
    }
  });
  await fc.assert(property, { seed: 14, numRuns: 100 });
});

describe("the served OpenAPI document", () => {
  test("gives types against which the docs' code compiles, and wrong code does not", async () => {
    await runIn(folder, GUIDE.match(/^npx -y (openapi-typescript .*)$/m)![1]!.split(" "));
    await runIn(folder, ["tsc"]);
  });

  test("has the route of each curl example in the manual, and accepts its body", () => {
    const ajv = new Ajv2020({ strict: false, validateFormats: false }).addSchema(api.document, "api");
    const examples = curlExamples();
    expect(examples.length).toBeGreaterThan(20);
    for (const { line, method, path, body } of examples) {
      const route = api.document.paths[path]
        ? path
        : Object.keys(api.document.paths).find((each) =>
            new RegExp(`^${each.replace(/\{\w+\}/g, "[^/]+")}$`).test(path),
          );
      expect(api.document.paths[route!]?.[method], line).toBeDefined();
      if (!body) continue;
      const place = `${encodeURIComponent(route!.replaceAll("/", "~1"))}/${method}`;
      ajv.validate(`api#/paths/${place}/requestBody/content/application~1json/schema`, JSON.parse(body));
      expect(ajv.errors, line).toBeNull();
    }
  });

  test("names valid schemas, refers to each, and has no reference that leads nowhere", () => {
    const { schemas } = api.document.components;
    const references = JSON.stringify(api.document).matchAll(/"\$ref":"#\/components\/schemas\/(\w+)"/g);
    // A destination's app is sent any of the five, but each has its own entry under webhooks.
    const used = new Set(["Forward", ...[...references].map(([, name]) => name)]);
    expect([...used].sort()).toEqual(Object.keys(schemas).sort());
    expect(new Ajv2020().validateSchema({ $defs: schemas })).toBe(true);
    // openapi-typescript would make a field that has one required.
    expect(JSON.stringify(schemas)).not.toContain('"default":');
    expect(Object.keys(schemas.Forward.discriminator.mapping)).toEqual(FORWARD_TYPES);
  });
});
