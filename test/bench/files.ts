import { execFile, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { promisify } from "node:util";
import pg from "pg";
import { PgBoss } from "pg-boss";
import { request } from "undici";
import { Simulator } from "@/lib/simulators/simulator";
import type { Landfall } from "../support/landfall";
import { MiB, peakMemory, residentMemory } from "../support/memory";
import { startMinio } from "../support/minio";
import { createDatabase, query } from "../support/postgres";
import { until } from "../support/waiting";
import { type Figure, milliseconds, rateFigure, timeFigure, under } from "./figure";
import { type FileHost, startFileHost } from "./file-host";
import { launchInUse, portTarget } from "./ingest";
import { median } from "./load";
import { compare, loadRound, untilQuiet } from "./target";

const LARGE_BYTES = 1024 * MiB;
const SMALL = { count: 2000, bytes: 200_000 };
const ROUNDS = 3;
const RANGES = 200;
const VIEWERS = { count: 50, seconds: 8, bytesPerSecond: 2 * MiB };

interface Stage {
  sume: Simulator;
  host: FileHost;
  folder: string;
}

const launchCopying = ({ sume, folder }: Stage, env = {}) =>
  launchInUse(sume, {
    LANDFALL_FILES: join(folder, "store"),
    LANDFALL_FILES_PRIVATE_HOSTS: "127.0.0.1",
    ...env,
  });

const targetOf = (landfall: Landfall, { sume, host }: Stage, bytes: number) => ({
  ...portTarget(landfall, sume),
  webhook: () => host.webhook(sume, bytes),
});

/** From `start` until the query finds no row. It asks on one connection, to take little from what is measured. */
async function timeUntilNone(databaseUrl: string, unfinished: string, start: () => unknown): Promise<number> {
  const client = new pg.Client(databaseUrl);
  await client.connect();
  await untilQuiet({});
  const startedAt = performance.now();
  await start();
  await until(async () => (await client.query(`${unfinished} LIMIT 1`)).rowCount === 0, 300_000);
  const ms = performance.now() - startedAt;
  await client.end();
  return ms;
}

const UNKEPT = "SELECT FROM files WHERE state NOT IN ('kept', 'removed')";

async function addedMegabytes<Result>({ pid }: Landfall, work: () => Promise<Result>) {
  writeFileSync(`/proc/${pid}/clear_refs`, "5");
  const before = residentMemory(pid);
  const result = await work();
  return { result, megabytes: (peakMemory(pid) - before) / 1e6 };
}

async function copyOne(landfall: Landfall, { sume, host }: Stage, bytes: number) {
  const webhook = host.webhook(sume, bytes);
  const send = () => sume.send(webhook, `${landfall.url}/api/webhooks/sume`);
  const { result, megabytes } = await addedMegabytes(landfall, () =>
    timeUntilNone(landfall.databaseUrl, UNKEPT, send),
  );
  const path = `/jobs/sume/${webhook.jobId}`;
  const [output] = (await landfall.api("GET", path)).body.outputs;
  if (output.bytes !== bytes) throw new Error(`${output.bytes} bytes were kept of ${bytes}.`);
  return { ms: result, megabytes, file: output.file, erase: () => landfall.api("POST", `${path}/erase`) };
}

async function curlOne({ host, folder }: Stage) {
  const script = `curl -fsS "$0" | tee "$1" | openssl dgst -sha256 && sync "$1"`;
  await untilQuiet({});
  const startedAt = performance.now();
  const { stdout } = await promisify(execFile)("sh", [
    "-c",
    script,
    host.link(LARGE_BYTES),
    join(folder, "curl"),
  ]);
  const ms = performance.now() - startedAt;
  rmSync(join(folder, "curl"));
  return { ms, sha256: stdout.trim().split(" ").at(-1) };
}

async function serving(landfall: Landfall, url: string, where: string): Promise<Figure[]> {
  const open = (start: number) => request(url, { headers: { range: `bytes=${Math.floor(start)}-` } });
  const times: number[] = [];
  while (times.length <= RANGES) {
    const startedAt = performance.now();
    const { statusCode, body } = await open(Math.random() * LARGE_BYTES);
    if (statusCode !== 206) throw new Error(`A range was answered with ${statusCode}.`);
    for await (const _ of body) {
      times.push(performance.now() - startedAt);
      break;
    }
    await sleep(20);
  }
  const slowest = Math.max(...times.slice(1));

  async function watch(_: unknown, viewer: number) {
    const startedAt = performance.now();
    let bytes = 0;
    for await (const part of (await open(viewer * 16 * MiB)).body) {
      bytes += part.length;
      if (bytes > VIEWERS.seconds * VIEWERS.bytesPerSecond) return;
      const early = (1000 * bytes) / VIEWERS.bytesPerSecond - (performance.now() - startedAt);
      if (early > 0) await sleep(early);
    }
  }
  const { megabytes } = await addedMegabytes(landfall, () =>
    Promise.all(Array.from({ length: VIEWERS.count }, watch)),
  );
  return [
    {
      work: `First byte of a range, from ${where}`,
      result: `median ${milliseconds(median(times))}, slowest of ${RANGES} ${milliseconds(slowest)}`,
      goal: "under 25 ms",
      met: slowest < 25,
    },
    under(`Added memory with ${VIEWERS.count} viewers, from ${where}`, megabytes, 100, "MB"),
  ];
}

async function largeFile(stage: Stage): Promise<Figure[]> {
  const landfall = await launchCopying(stage);
  await copyOne(landfall, stage, SMALL.bytes);
  const [ours, curls] = [[] as Awaited<ReturnType<typeof copyOne>>[], [] as number[]];
  for (let round = 0; round < ROUNDS; round++) {
    await ours.at(-1)?.erase();
    const [copy, curl] = [await copyOne(landfall, stage, LARGE_BYTES), await curlOne(stage)];
    if (copy.file.sha256 !== curl.sha256) throw new Error("The two checksums differ.");
    ours.push(copy);
    curls.push(curl.ms);
  }
  const served = await serving(landfall, ours.at(-1)!.file.url, "a folder");
  await landfall.stop();
  return [
    timeFigure(
      "1 GiB from webhook to kept, against `curl`, `tee`, `openssl dgst` and `sync`",
      median(ours.map(({ ms }) => ms)),
      median(curls),
    ),
    under("Added memory for that", Math.max(...ours.map(({ megabytes }) => megabytes)), 100, "MB"),
    ...served,
  ];
}

async function largeFileToBucket(stage: Stage): Promise<Figure[]> {
  const minio = await startMinio();
  try {
    const landfall = await launchCopying(stage, {
      ...minio.env,
      LANDFALL_FILES: `s3://${minio.bucket}/files`,
    });
    await copyOne(landfall, stage, SMALL.bytes);
    const { ms, megabytes, file } = await copyOne(landfall, stage, LARGE_BYTES);
    const served = await serving(landfall, file.url, "MinIO");
    await landfall.stop();
    return [
      under(`Added memory for 1 GiB to MinIO, which took ${(ms / 1000).toFixed(1)} s`, megabytes, 100, "MB"),
      ...served,
    ];
  } finally {
    await minio.stop();
  }
}

async function smallFiles(stage: Stage): Promise<Figure> {
  const { host } = stage;
  const [landfall, baselineUrl, folder] = [
    await launchCopying(stage),
    await createDatabase(),
    join(stage.folder, "baseline"),
  ];
  mkdirSync(folder);
  await query(baselineUrl, "CREATE TABLE copies (id serial PRIMARY KEY, sha256 text, bytes int)");
  const script = join(import.meta.dirname, "files-baseline.ts");
  const baseline = spawn(process.execPath, ["--import", "tsx", script, baselineUrl, folder], {
    stdio: ["ignore", "pipe", "inherit"],
  });
  await once(baseline.stdout, "data");
  const boss = await new PgBoss({ connectionString: baselineUrl, supervise: false, schedule: false }).start();
  const [ours, theirs] = [[] as number[], [] as number[]];
  try {
    for (let round = 0; round <= ROUNDS; round++) {
      let release = host.hold();
      await loadRound(targetOf(landfall, stage, SMALL.bytes), SMALL.count, { seconds: 20 });
      await untilQuiet(landfall);
      ours.push(await timeUntilNone(landfall.databaseUrl, UNKEPT, release));

      release = host.hold();
      const rows = await query(
        baselineUrl,
        "INSERT INTO copies SELECT FROM generate_series(1, $1) RETURNING id",
        [SMALL.count],
      );
      await boss.insert(
        "copy",
        rows.map(({ id }) => ({ data: { id, url: host.link(SMALL.bytes) } })),
      );
      await sleep(1000);
      theirs.push(await timeUntilNone(baselineUrl, "SELECT FROM copies WHERE sha256 IS NULL", release));
    }
  } finally {
    baseline.kill();
    await Promise.all([once(baseline, "exit"), boss.stop(), landfall.stop()]);
  }
  const afterWarmUp = (rounds: number[]) => ({ perSecond: (1000 * SMALL.count) / median(rounds.slice(1)) });
  return rateFigure(
    "2,000 files of 200 KB, against a pg-boss job for each",
    afterWarmUp(ours),
    afterWarmUp(theirs),
    2,
  );
}

async function ingestWithCopying(stage: Stage): Promise<Figure> {
  const [copying, plain] = [await launchCopying(stage), await launchInUse(stage.sume)];
  const rates = await compare({
    with: {
      ...targetOf(copying, stage, SMALL.bytes),
      settle: () =>
        query(
          copying.databaseUrl,
          "UPDATE files SET due_at = now() + interval '1 day' WHERE state = 'waiting' AND due_at IS NULL",
        ),
    },
    without: targetOf(plain, stage, SMALL.bytes),
  });
  await Promise.all([copying.stop(), plain.stop()]);
  return rateFigure("Ingest with copying, against ingest with it off", rates.with, rates.without, 0.8);
}

export async function benchFiles(): Promise<Figure[]> {
  const [sume, host] = await Promise.all([Simulator.start("sume"), startFileHost()]);
  const figures: Figure[] = [];
  for (const part of [largeFile, largeFileToBucket, smallFiles, ingestWithCopying]) {
    const folder = mkdtempSync(join(tmpdir(), "landfall-bench-"));
    const measured = await part({ sume, host, folder }).finally(() => rmSync(folder, { recursive: true }));
    figures.push(...[measured].flat());
  }
  await Promise.all([sume.close(), host.close()]);
  return figures;
}
