import { mkdtempSync, readdirSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { MAX_BODY_BYTES, MAX_CLAIM_BODY_BYTES } from "@/lib/ingest/limits";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { query } from "../support/database";
import { type Landfall, launchLandfall } from "../support/landfall";
import { until } from "../support/waiting";
import { tablesHolding } from "./support";

const PATIENCE = { timeout: 30_000, interval: 250 };
const store = mkdtempSync(join(tmpdir(), "landfall-erased-"));
const env = {
  LANDFALL_FILES: store,
  LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1",
  LANDFALL_FILES_MIN_FREE: "0",
};
let landfall: Landfall;
let app: SimulatedApp;

beforeAll(async () => {
  [landfall, app] = await Promise.all([launchLandfall({ env }), SimulatedApp.start()]);
  await landfall.api("POST", "/destinations", { name: "App", url: app.url });
});
afterAll(async () => {
  await Promise.all([landfall?.stop(), app?.close()]);
  rmSync(store, { recursive: true });
});

const rowsOf = async (sql: string) => (await query(landfall.databaseUrl, `SELECT FROM ${sql}`)).length;
const settled = () =>
  until(
    async () =>
      !(await rowsOf("forwards WHERE state <> 'delivered'")) &&
      !(await rowsOf("bulk_runs WHERE state = 'running'")),
  );

test.each([
  ["webhook", "alone"],
  ["poll", "by filter"],
])(
  "a job that came by %s, and in every other way, is in no table or log once erased %s, and stays so",
  { timeout: 120_000 },
  async (slug, how) => {
    const marker = `marmalade${slug}`;
    const urlOf = (name: string) => `${landfall.url}/api/webhooks/${name}?customer=${marker}`;
    const sim = await Simulator.start("sume", { webhookUrl: urlOf(slug) });
    await landfall.api("POST", "/sources", { slug, ...sim.sourceInput() });
    app.answer = { body: `Stored ${marker}` };
    const job = sim.createJob({
      id: `job_${slug}`,
      prompt: marker,
      error: `Refused ${marker}`,
      ending: "failed",
    });
    const path = `/jobs/${slug}/${job.id}`;

    const artifacts = [{ url: `${sim.mediaUrl(job)}?${marker}` }, { url: `data:text/plain,${marker}` }];
    const storedFiles = () =>
      readdirSync(join(store, slug), { recursive: true, withFileTypes: true }).filter((entry) =>
        entry.isFile(),
      );

    async function send(fields: object, { to = slug, secret = sim.secret } = {}) {
      const body = JSON.stringify({
        ...JSON.parse(sim.webhook(job).body.toString()),
        payload: { artifacts, input: { prompt: marker } },
        ...fields,
      });
      const request = sim.sign(body, { secret });
      return (await sim.send({ ...request, headers: { ...request.headers, "x-note": marker } }, urlOf(to)))
        .json;
    }
    async function askWhileTheProviderFails() {
      await landfall.api("POST", "/jobs", { source: slug, jobId: job.id, metadata: { note: marker } });
      sim.fail(400, { message: `Cannot serve ${marker}` });
      await landfall.api("POST", "/jobs/bulk", { action: "poll", jobs: [{ source: slug, jobId: job.id }] });
      await settled();
      for (const action of ["redeliver", "poll"])
        expect((await landfall.api("POST", `${path}/${action}`)).status).toBe(502);
      sim.mend();
    }
    async function sendCopies() {
      for (let attempt = 0; attempt < 5; attempt++) await send({}, { secret: "wrong" });
      expect(await send({})).toMatchObject({ verdict: "duplicate" });
      expect(await send({ event: "job.something_new" })).toMatchObject({ verdict: "unrecognized" });
      expect(await send({ attempt: 2 }, { to: `${slug}-typo` })).toMatchObject({ reason: "unknown_source" });
      const secret = sim.newSecret();
      const { deliveryId } = await send({ attempt: 3 }, { secret });
      await landfall.api("POST", `/sources/${slug}/secrets`, { secret });
      return () => landfall.api("POST", `/deliveries/${deliveryId}/recover`);
    }

    await askWhileTheProviderFails();
    expect(await tablesHolding(marker, landfall.databaseUrl)).toContain("polls");
    sim.fail(500, { times: 1, message: `Crashed on ${marker}` });
    await landfall.api("POST", `${path}/poll`);
    await (slug === "poll" ? landfall.api("POST", `${path}/poll`) : send({}));
    expect((await (await sendCopies())()).body.verdict).toBe("duplicate");
    const padding = "x".repeat(MAX_CLAIM_BODY_BYTES);
    const strays = [
      await send({}, { to: "openrouter", secret: "wrong" }),
      await send({ attempt: 4 }, { to: "openrouter" }),
      await send({ padding }, { secret: "wrong" }),
      await send({ padding, attempt: 5 }, { to: `${slug}-typo` }),
      await send({ padding: "x".repeat(MAX_BODY_BYTES) }),
      (await sim.send(sim.sign(`{"job_id": "${job.id}", "prompt": "${marker}`))).json,
    ];
    expect(strays.map(({ verdict }) => verdict)).toEqual([...Array(5).fill("rejected"), "unrecognized"]);
    expect(
      (await landfall.api("POST", "/jobs/bulk", { action: "resend", filter: { q: marker } })).body.total,
    ).toBe(1);
    await settled();
    await until(async () => (await rowsOf(`files WHERE job_id = '${job.id}' AND state = 'kept'`)) === 2);
    expect(storedFiles()).toHaveLength(2);
    await until(() => rowsOf(`alerts WHERE title LIKE '%${slug}%'`));
    expect(await tablesHolding(marker, landfall.databaseUrl)).toEqual(
      expect.arrayContaining([
        "api_budgets",
        "bulk_items",
        "deliveries",
        "files",
        "forward_attempts",
        "job_summaries",
        "jobs",
        "redeliveries",
        ...(slug === "poll" ? ["events"] : []),
      ]),
    );

    expect((await landfall.api("GET", path)).body).toMatchObject({
      prompt: marker,
      metadata: { customer: marker },
    });
    const [forward] = (await landfall.api("GET", `${path}/forwards`)).body.data;
    const sentPath = `/destinations/${forward.destination.id}/forwards/${forward.id}/request`;
    const lastSent = async () => (await landfall.api("GET", sentPath)).body;
    expect((await lastSent()).body).toBe(app.received.findLast(({ id }) => id === forward.webhookId)!.body);
    expect(await rowsOf(`forward_attempts WHERE head LIKE '%"prompt":"${marker}"%'`)).toBeGreaterThan(0);

    if (how === "alone") await landfall.api("POST", `${path}/erase`);
    else {
      await send({ job_id: "job_never_stored" }, { secret: "wrong" });
      const filter = { metadataKey: "customer", metadataValue: marker };
      expect((await landfall.api("POST", "/jobs/bulk/erase-preview", { filter })).body.jobs).toBe(1);
      await landfall.api("POST", "/jobs/bulk", { action: "erase", filter });
      await settled();
    }
    expect((await landfall.api("GET", `${path}/erase`)).body.state).toBe("erased");
    expect(await tablesHolding(marker, landfall.databaseUrl)).toEqual([]);
    expect([await rowsOf("files"), storedFiles()]).toEqual([0, []]);

    await askWhileTheProviderFails();
    for (const action of ["poll", "redeliver", "resend"])
      expect((await landfall.api("POST", `${path}/${action}`)).status).toBeLessThan(300);
    await (await sendCopies())();
    await settled();
    await expect.poll(() => tablesHolding(marker, landfall.databaseUrl), PATIENCE).toEqual([]);
    await expect
      .poll(async () => (await landfall.api("GET", `${path}/erase`)).body.state, PATIENCE)
      .toBe("erased");
    expect([await rowsOf("files"), storedFiles()]).toEqual([0, []]);
    expect(await lastSent()).toMatchObject({
      attempt: forward.attempts + 1,
      body: null,
      unavailable: "erased",
    });
    expect(await rowsOf("forward_attempts WHERE num_nonnulls(head, raw_sha256) > 0")).toBe(0);
    expect(landfall.output()).not.toContain(marker);
    await sim.close();
  },
);
