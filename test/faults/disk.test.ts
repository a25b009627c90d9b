import { mkdtempSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { privateDatabaseUrl, startPrivatePostgres } from "@/lib/runtime/postgres/cluster";
import { runCommand } from "../support/command";
import { MiB } from "../support/memory";
import { query } from "../support/postgres";
import { sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";
import { allKept, copyingInto, expectKeptOnce, sendFile, startFileHost } from "./files";
import { LONG, TIME_LIMIT_MS } from "./scale";
import { smallDisk } from "./small-disk";
import { addApp, allDelivered, healthOf, launch, sendMany } from "./support";

const OPTIONS = { timeout: TIME_LIMIT_MS };
const JOBS = LONG ? 3_000 : 500;

test(
  "the private Postgres's disk warns as it fills; when full, Landfall still starts and backs up",
  OPTIONS,
  async () => {
    const disk = await smallDisk(320 * MiB);
    const env = { LANDFALL_DATA_DIR: join(disk.path, "data") };
    let landfall = await launch(env);
    const app = await addApp(landfall, { paused: true });

    disk.leave(100 * MiB);
    const alert = await until(async () => (await landfall.api("GET", "/alerts?state=open")).body.data[0]);
    expect(alert).toMatchObject({ kind: "disk_low", title: "The disk is running out of space" });
    expect([await sendMany(landfall, "job", JOBS), await healthOf(landfall)]).toEqual([[200], 200]);

    disk.leave(0);
    expect([await healthOf(landfall), (await sendWebhook(landfall.url, "job_late")).status]).toEqual([
      503, 503,
    ]);
    await landfall.stop();
    disk.leave(0);

    const elsewhere = mkdtempSync(join(tmpdir(), "landfall-faults-"));
    onTestFinished(() => rmSync(elsewhere, { recursive: true }));
    expect(await runCommand(["backup", elsewhere], { env })).toMatchObject({ code: 0 });
    landfall = await launch(env);
    expect((await landfall.api("GET", "/jobs/sume/job_0")).status).toBe(200);
    expect([await healthOf(landfall), (await sendWebhook(landfall.url, "job_late")).status]).toEqual([
      503, 503,
    ]);

    // What was set aside is enough to record what waits.
    await landfall.api("PATCH", "/destinations/1", { paused: false });
    await allDelivered(privateDatabaseUrl(env.LANDFALL_DATA_DIR));
    expect(app.received).toHaveLength(JOBS);

    disk.clear();
    expect([(await sendWebhook(landfall.url, "job_late")).status, await healthOf(landfall)]).toEqual([
      200, 200,
    ]);
    await landfall.stop();
  },
);

test(
  "when another server's disk is full, health fails and no forward is sent again and again",
  OPTIONS,
  async () => {
    const disk = await smallDisk(128 * MiB);
    // With too little room for a reserve, this is a server like any other.
    disk.leave(90 * MiB);
    const postgres = await startPrivatePostgres(join(disk.path, "data"), () => {});
    onTestFinished(postgres.stop);
    const landfall = await launch({}, postgres.url);
    const app = await addApp(landfall, { paused: true });
    await sendMany(landfall, "job", JOBS);

    app.answer = () => {
      if (app.received.length === 0) disk.leave(0);
      return {};
    };
    await landfall.api("PATCH", "/destinations/1", { paused: false });
    await until(() => app.received.length > 0);
    expect(await healthOf(landfall)).toBe(503);
    await sleep(LONG ? 60_000 : 3_000);
    const [{ recorded }] = await query(
      postgres.url,
      "SELECT count(*)::int AS recorded FROM forward_attempts",
    ).catch(() => [{ recorded: 0 }]);
    expect(recorded).toBeLessThan(JOBS);
    // The batch that could not be recorded, and what had been read behind it: 160 each at most.
    expect(app.received.length).toBeLessThanOrEqual(recorded + 320);
    expect(new Set(app.received.map(({ id }) => id)).size).toBe(app.received.length);

    disk.clear();
    await until(async () => (await healthOf(landfall)) === 200);
    await allDelivered(postgres.url, 60_000);
    expect(new Set(app.accepted.map(({ id }) => id)).size).toBe(JOBS);
  },
);

if (LONG) {
  test(
    "copying stops at the reserve of Postgres's disk, and carries on when there is room",
    OPTIONS,
    async () => {
      const [reserve, fileBytes] = [300 * MiB, 8 * MiB];
      const disk = await smallDisk(640 * MiB);
      const host = await startFileHost();
      const dataDir = join(disk.path, "data");
      const copying = { ...copyingInto(join(dataDir, "files")), LANDFALL_FILES_MIN_FREE: "300MiB" };
      const landfall = await launch({ ...copying, LANDFALL_DATA_DIR: dataDir });
      const databaseUrl = privateDatabaseUrl(dataDir);
      const app = await addApp(landfall);
      const countOf = async (rows: string) => (await query(databaseUrl, `SELECT FROM ${rows}`)).length;
      const alerts = async () => (await landfall.api("GET", "/alerts?state=open")).body.data;
      const isAtRisk = async () => (await alerts()).some(({ kind }: any) => kind === "files_at_risk");

      // One at a time, until the next would not fit.
      disk.leave(reserve + 3.5 * fileBytes);
      const links: string[] = [];
      const sendNext = () => {
        links.push(`${host.url}/${links.length}.mp4?bytes=${fileBytes}`);
        return sendFile(landfall, `job_${links.length}`, links.at(-1)!);
      };
      const refused = () => countOf("files WHERE error LIKE '%no room%'");
      while ((await refused()) === 0) {
        expect(await sendNext()).toBe(200);
        await until(
          async () => (await countOf("files WHERE state = 'kept'")) + (await refused()) === links.length,
        );
      }
      const { bavail, bsize } = statfsSync(disk.path);
      expect(links).toHaveLength(4);
      expect(bavail * bsize).toBeGreaterThanOrEqual(reserve);

      // Postgres goes on into the reserve, which is what it is for.
      disk.leave(reserve - fileBytes);
      for (let more = 0; more < 6; more++) expect(await sendNext()).toBe(200);
      await until(isAtRisk, 180_000);
      await allDelivered(databaseUrl);
      expect([app.accepted.length, await healthOf(landfall)]).toEqual([10, 200]);
      expect([
        await countOf("files WHERE state = 'kept'"),
        await countOf("files WHERE state = 'waiting'"),
      ]).toEqual([3, 7]);

      disk.clear();
      await allKept(databaseUrl, 60_000);
      await expectKeptOnce(databaseUrl, copying.LANDFALL_FILES, links);
      await until(async () => !(await isAtRisk()), 180_000);
      await landfall.stop();
    },
  );
}
