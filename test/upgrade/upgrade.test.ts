import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Webhook } from "standardwebhooks";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { openBackup } from "@/lib/runtime/backup/format";
import { build } from "@/scripts/build-steps.js";
import { runCommand } from "../support/command";
import { type Landfall, launchLandfall } from "../support/landfall";
import { createDatabase, query } from "../support/postgres";
import { call, signIn } from "../support/sign-in";
import { BACKUP, known, layOutDataFolder, loadDump, recorded, startSurroundings } from "./release";

/** Fields that hold no stored data: they depend on the moment or the machine, or are Landfall's own wording. */
const NOT_DATA = new Set([
  "webhookUrl",
  "nextCursor",
  "lastUsedAt",
  "waitingUntil",
  "watch",
  "disk",
  "diagnosis",
  "errors",
]);

/** What an upgrade changes on purpose. Each needs its line in the changelog. */
function upgraded(key: string, value: any) {
  // OpenRouter's two links to a video are one output.
  if (key === "outputs" && value?.[0]?.url.includes("openrouter") && value.length === 2) {
    const [signed, { url, needsKey }] = value;
    return [{ ...signed, alternate: { url, needsKey } }];
  }
  // A filter's values are taken out of the audit trail.
  return key === "targetName" ? (value?.replace(/^(Recover deliveries) to .*/, "$1") ?? null) : value;
}

const dataIn = (reply: unknown) =>
  JSON.parse(JSON.stringify(reply, (key, value) => (NOT_DATA.has(key) ? undefined : upgraded(key, value))));

test("the fixtures have rows in every table, and work of every kind left waiting", async () => {
  const url = await createDatabase("TEMPLATE template0");
  await loadDump(url);
  const tables = await query(
    url,
    "SELECT tablename AS name FROM pg_tables WHERE schemaname = 'public' AND tablename <> '_prisma_migrations'",
  );
  const waiting = [
    "graphile_worker.jobs",
    ...["pending", "retrying", "dead"].map((state) => `forwards WHERE state = '${state}'`),
    "polls WHERE due_at < now()",
    ...["ask_provider", "resend_jobs", "resend_dead", "recover"].map(
      (kind) => `bulk_runs WHERE state = 'running' AND kind = '${kind}'`,
    ),
    "missed_searches WHERE state = 'running' AND cursor IS NOT NULL",
    "retention_holds WHERE erase",
    "retention_holds WHERE NOT erase",
  ];
  for (const rows of [...tables.map(({ name }) => name), ...waiting]) {
    expect(await query(url, `SELECT FROM ${rows} LIMIT 1`), rows).toHaveLength(1);
  }

  const backup = await openBackup(BACKUP);
  expect(backup.manifest.tables.map(({ name }) => name).sort()).toEqual(
    tables.map(({ name }) => name).sort(),
  );
  for (const { name } of backup.manifest.tables) {
    let bytes = 0;
    for await (const rows of backup.nextTable()) bytes += rows.length;
    expect(bytes, name).toBeGreaterThan(0);
  }
});

test("a data folder of 0.1.0 can be backed up before the upgrade, and is left as it was", async () => {
  const folder = mkdtempSync(join(tmpdir(), "landfall-upgrade-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  const [dataDir, file] = [join(folder, "data"), join(folder, "before.backup")];
  await Promise.all([build(), layOutDataFolder(dataDir)]);
  const ran = await runCommand(["backup", file], { env: { LANDFALL_DATA_DIR: dataDir, LANDFALL_FILES: "" } });
  expect(ran).toMatchObject({ code: 0, output: expect.not.stringContaining("leaves out") });
  const [made, released] = [await openBackup(file), await openBackup(BACKUP)];
  expect(made.manifest.migrations).toEqual(released.manifest.migrations);
  expect(made.manifest.tables).toEqual(released.manifest.tables);
});

async function restoreInto(LANDFALL_DATA_DIR: string) {
  await build();
  expect(await runCommand(["restore", BACKUP], { env: { LANDFALL_DATA_DIR } })).toMatchObject({ code: 0 });
}

describe.each([
  ["data folder", layOutDataFolder],
  ["backup", restoreInto],
])("a %s of 0.1.0", (_, prepare) => {
  const dataDir = mkdtempSync(join(tmpdir(), "landfall-upgrade-"));
  let around: Awaited<ReturnType<typeof startSurroundings>>, landfall: Landfall;

  async function launch(LANDFALL_ROLE: string) {
    // The store is at its default. The reserve is not, so that a nearly full disk does not fail the test.
    const files = { LANDFALL_FILES: "", LANDFALL_FILES_MIN_FREE: "0" };
    landfall = await launchLandfall({
      env: { ...around.env, ...files, LANDFALL_DATA_DIR: dataDir, LANDFALL_ROLE },
    });
  }
  async function stop() {
    expect(await landfall.stop()).toBe(0);
    expect(landfall.output()).not.toMatch(/No stand-in|"level":"error"/);
  }
  const get = async (path: string) => (await landfall.api("GET", path)).body;
  const eventually = (read: () => unknown) => expect.poll(read, { timeout: 45_000, interval: 200 });

  // At first with no worker, so that all stays as the release left it.
  beforeAll(async () => {
    around = await startSurroundings();
    await prepare(dataDir);
    await launch("web");
  });
  afterAll(async () => {
    await landfall?.stop();
    await around.close();
    rmSync(dataDir, { recursive: true });
  });

  test("the API gives all that the release gave", async () => {
    for (const [path, reply] of Object.entries(recorded.replies)) {
      const present = await get(path);
      expect.soft(present, path).toMatchObject(dataIn(reply));
    }
    const feed = await get(`/outcomes?limit=200&cursor=${known.feed.cursor}`);
    expect(feed.data.map(({ webhookId }: any) => webhookId)).toEqual(known.feed.webhookIds);
  });

  test("every body is kept byte for byte", async () => {
    const headers = { authorization: `Bearer ${landfall.token}` };
    for (const [id, body] of Object.entries(recorded.bodies)) {
      const response = await fetch(`${landfall.url}/api/v1/deliveries/${id}/body`, { headers });
      expect(Buffer.from(await response.arrayBuffer()).toString("base64"), id).toBe(body);
    }
  });

  test("passwords, sessions, invitations and tokens work as they did", async () => {
    const me = (headers: Record<string, string>) => call(`${landfall.url}/api/v1/me`, "GET", headers);
    const { cookie } = await signIn(landfall.url, known.admin);
    expect((await me({ cookie })).body).toMatchObject({ scopes: expect.arrayContaining(["admin"]) });
    expect((await me({ cookie: known.viewer.cookie })).body).toMatchObject({
      name: known.viewer.email,
      scopes: ["read"],
    });
    expect((await me({ authorization: `Bearer ${known.tokens.reader}` })).body.scopes).toEqual(["read"]);
    expect((await me({ authorization: `Bearer ${known.tokens.revoked}` })).status).toBe(401);
    const invited = {
      token: known.invitationToken,
      email: "invited@example.test",
      password: "a new password",
    };
    const joined = await call(`${landfall.url}/api/auth/join`, "POST", {}, invited);
    expect(joined.body).toMatchObject({ role: "admin" });
  });

  test("each source verifies with its secret, and knows a repeat", async () => {
    for (const [slug, simulator] of Object.entries(around.simulators)) {
      simulator.webhookUrl = `${landfall.url}/api/webhooks/${slug}`;
      expect((await simulator.finish(simulator.createJob())).json.verdict, slug).toBe("accepted");
    }
    const { sume } = around.simulators;
    const repeat = sume.createJob({ id: "job_ordered", ending: "completed" });
    expect((await sume.deliver(repeat)).json.verdict).toBe("duplicate");
    const { json } = await sume.deliver(repeat, { secret: known.retiredSecret });
    expect((await get(`/deliveries/${json.deliveryId}`)).diagnosis.code).toBe("retired_secret");
  });

  describe("once a worker runs", () => {
    const received = (path: string) => around.app.received.filter((request) => request.path === path);
    const forwardsTo = async (name: string) => {
      const { id } = (await get("/destinations")).data.find((each: any) => each.name === name);
      return (await get(`/destinations/${id}/forwards?limit=200`)).data;
    };

    beforeAll(async () => {
      await stop();
      const { sume, replicate } = around.simulators;
      const finishedAt = new Date("2024-03-01T06:00:00Z");
      // Listed newest first. The search has read as far as its cursor, so it must not find what comes before.
      for (const id of ["job_missed_later", known.searchCursor, "job_before_the_cursor"]) {
        sume.createJob({ id, ending: "completed", finishedAt });
      }
      sume.createJob({
        id: "job_during_the_upgrade",
        ending: "completed",
        finishedAt: new Date("2024-03-01T12:05Z"),
      });
      sume.createJob({ id: "job_overdue", ending: "completed", webhookUrl: null });
      replicate.createJob({ id: known.jobIds.asked, ending: "completed" });
      await launch("all");
    });

    test("bulk runs of every kind finish", async () => {
      const runs = recorded.replies["/bulk"].data.map(({ id, total }: any) => ({ id, done: total }));
      await eventually(async () => (await get("/bulk")).data).toMatchObject(
        runs.map((run: object) => ({ ...run, state: "done" })),
      );
      for (const jobId of Object.values(known.jobIds)) {
        expect(await get(`/jobs/replicate/${jobId}`)).toMatchObject({ outcome: "completed" });
      }
    });

    test("polls and the search carry on, with the stored API key", async () => {
      await eventually(() => get("/jobs/sume/job_overdue")).toMatchObject({ outcome: "completed" });
      await eventually(async () => (await get("/sources/sume/missed-searches")).data.at(-1)).toMatchObject({
        state: "done",
        found: 2,
      });
      const { data } = await get("/sources/sume/missed-jobs");
      expect(data.map(({ jobId }: any) => jobId)).toEqual(
        expect.arrayContaining(["job_missed", "job_missed_later"]),
      );
    });

    test("the first check of the list covers the time since the release stopped", async () => {
      await eventually(async () => (await get("/sources/sume")).listCheck).toMatchObject({
        since: expect.stringMatching(/^2024-03-01T11:59/),
        checkedAt: expect.any(String),
      });
      const found = (await get("/sources/sume/missed-jobs")).data.map(({ jobId }: any) => jobId);
      expect(found).toContain("job_during_the_upgrade");
      expect(found).not.toContain("job_before_the_cursor");
    });

    test("waiting forwards arrive under their ids, signed with the stored secrets", async () => {
      for (const [name, path] of [
        ["shop", "/shop?key=shop-key"],
        ["archive", "/archive"],
      ] as const) {
        const { id } = recorded.replies["/destinations"].data.find((each: any) => each.name === name);
        const waiting = recorded.replies[`/destinations/${id}/forwards`].data
          .filter(({ state }: any) => state !== "delivered")
          .map(({ webhookId }: any) => webhookId);
        expect(waiting).not.toEqual([]);
        await eventually(() => received(path).map(({ id }) => id)).toEqual(expect.arrayContaining(waiting));
        for (const { body, headers } of received(path)) {
          for (const secret of known.destinationSecrets[name]) new Webhook(secret).verify(body, headers);
        }
      }
      expect(received("/shop?key=shop-key")[0]?.headers.authorization).toBe(
        `Basic ${btoa("clerk:shop-password")}`,
      );
    });

    test("a paused destination keeps its forwards, and the dead one keeps its job from being pruned", async () => {
      expect(received("/legacy")).toEqual([]);
      expect((await forwardsTo("legacy")).at(-1)).toMatchObject({ jobId: "job_ancient", state: "dead" });
      expect(await get("/jobs/sume/job_ancient")).toMatchObject({ outcome: "failed" });
    });

    test("unsent alert messages are sent", async () => {
      const { title } = recorded.replies["/alerts"].data.at(-1);
      await eventually(() => received("/alerts?key=channel-key").map(({ body }) => body)).toContainEqual(
        expect.stringContaining(title),
      );
    });

    test("an erasure finishes once no forward needs the content", async () => {
      const [{ destination }] = await forwardsTo("legacy");
      await landfall.api("PATCH", `/destinations/${destination.id}`, { paused: false });
      await eventually(() => get("/jobs/sume/job_erasing/erase")).toMatchObject({ state: "erased" });
      expect(JSON.stringify(await get("/jobs/sume/job_erasing"))).not.toContain("Words to be erased");
    });

    test("a new job's file is kept in the data folder, and an old job's only once that is asked for", async () => {
      const oldJobs: any[] = recorded.replies["/jobs?limit=200"].data.filter(
        ({ outputs }: any) => outputs[0],
      );
      const paths = oldJobs.map(({ source, jobId }) => `/jobs/${source}/${jobId}`);
      const fileOf = async (path: string) => (await get(path)).outputs[0].file;
      await eventually(() => fileOf("/jobs/sume/job_overdue")).toMatchObject({ state: "kept" });

      const withFiles = [];
      for (const path of paths) if (await fileOf(path)) withFiles.push(path);
      // A repeat of its webhook has brought this one's outputs again.
      expect(withFiles).toEqual(["/jobs/sume/job_ordered"]);

      const video = paths.find((path) => path.startsWith("/jobs/openrouter/"))!;
      await landfall.api("POST", `${video}/files/copy`);
      await eventually(() => fileOf(video)).toMatchObject({ state: "kept" });
      const { url, key } = await fileOf(video);
      const served = Buffer.from(await (await fetch(url)).arrayBuffer());
      expect(served.equals(readFileSync(join(dataDir, "files", key)))).toBe(true);
    });

    test("it stops cleanly, having logged no error and called no other host", stop);
  });
});
