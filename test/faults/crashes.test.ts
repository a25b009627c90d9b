import { hash } from "node:crypto";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import fc from "fast-check";
import { expect, onTestFinished, test } from "vitest";
import { privateDatabaseUrl } from "@/lib/runtime/postgres/cluster";
import { readKeyFile } from "@/lib/runtime/secret-key";
import { SimulatedApp } from "@/lib/simulators/app";
import { Simulator } from "@/lib/simulators/simulator";
import { launchLandfall } from "../support/landfall";
import { query } from "../support/postgres";
import { freePort, until } from "../support/waiting";
import { allKept, contentAt, copiesUnderWay, copyingInto, expectKeptOnce, startFileHost } from "./files";
import { LONG, SEED, TIME_LIMIT_MS } from "./scale";
import { type Message, Sender } from "./sender";

const { deliveries, kills, postgresStops } = LONG
  ? { deliveries: 100_000, kills: 20, postgresStops: 5 }
  : { deliveries: 3_000, kills: 2, postgresStops: 1 };

const dice = (count: number, seed: number) =>
  fc.sample(fc.noBias(fc.nat(999_999)), { numRuns: count, seed: SEED + seed }).map((roll) => roll / 1e6);

const JOBS_PER_JOB_WITH_FILES = 20;

/** A completed job's webhook with these links in place of the simulator's. Sume states what the first holds. */
function withLinks(body: Buffer, links: string[]): Buffer {
  const json = JSON.parse(String(body));
  if (json.payload) {
    json.payload.artifacts = links.map((url, index) =>
      index === 0
        ? { url, size_bytes: contentAt(url).length, checksum_sha256: hash("sha256", contentAt(url)) }
        : { url },
    );
  } else Object.assign(json.data, { urls: links, unsigned_urls: [] });
  return Buffer.from(JSON.stringify(json));
}

/** Jobs with their true outcomes, and their webhooks: repeated, and moved up to a few hundred places. */
function plan(sume: Simulator, openrouter: Simulator, fileHost: string) {
  const rolls = dice(deliveries * 4, 1);
  const roll = () => rolls.pop() ?? 0;
  const jobs = new Map<string, { outcome: string; events: number; links: string[] }>();
  const messages: (Message & { place: number })[] = [];
  while (messages.length < deliveries) {
    const simulator = roll() < 0.6 ? sume : openrouter;
    const job = simulator.createJob({ id: `job_${jobs.size}` });
    const outcome = roll() < 0.8 ? "completed" : "failed";
    // Some OpenRouter jobs have an earlier event that disagrees, which must lose whenever it arrives.
    const endings = simulator === openrouter && roll() < 0.2 ? ["canceled", outcome] : [outcome];
    const hasFiles = outcome === "completed" && jobs.size % JOBS_PER_JOB_WITH_FILES === 0;
    const links = hasFiles ? ["a", "b"].map((name) => `${fileHost}/${job.id}/${name}.mp4`) : [];
    jobs.set(job.id, { outcome, events: endings.length, links });
    for (const [second, ending] of endings.entries()) {
      const webhook = simulator.webhook(simulator.end(job, ending as any, new Date(1.8e12 + second * 1000)));
      const body = ending === "completed" ? withLinks(webhook.body, links) : webhook.body;
      for (let copies = 1 + Math.floor(roll() ** 2 * 4); copies > 0; copies--) {
        const place = messages.length + roll() ** 3 * 400;
        messages.push({ simulator, jobId: job.id, body, startsWrong: roll() < 0.03, place });
      }
    }
  }
  return { jobs, messages: messages.sort((a, b) => a.place - b.place) };
}

/** Two instances on the first one's private cluster, each on ports that outlast it. */
async function startPair(shared: Record<string, string>) {
  const dataDir = mkdtempSync(join(tmpdir(), "landfall-faults-"));
  const withPorts = async (env: object) => ({
    PORT: String(await freePort()),
    LANDFALL_WEBHOOK_PORT: String(await freePort()),
    LANDFALL_LOG_LEVEL: "info",
    ...shared,
    ...env,
  });
  const databaseUrl = privateDatabaseUrl(dataDir);
  const options: any[] = [{ env: await withPorts({ LANDFALL_DATA_DIR: dataDir }) }];
  const instances = [await launchLandfall(options[0])];
  options.push({ databaseUrl, env: await withPorts({ LANDFALL_SECRET_KEY: readKeyFile(dataDir) }) });
  instances.push(await launchLandfall(options[1]));
  onTestFinished(async () => {
    for (const instance of instances.reverse()) await instance.stop();
    rmSync(dataDir, { recursive: true, force: true });
  });

  const postgresId = () =>
    Number.parseInt(readFileSync(join(dataDir, "postgres/cluster/postmaster.pid"), "utf8"), 10);
  return {
    databaseUrl,
    instances,
    async killAndRestart(index: number) {
      await instances[index].kill();
      instances[index] = await launchLandfall(options[index]);
    },
    /** SIGQUIT is what `pg_ctl stop -m immediate` sends. Only Landfall starts it again. */
    async stopPostgres() {
      const [{ started }] = await query(databaseUrl, "SELECT pg_postmaster_start_time() AS started");
      process.kill(postgresId(), "SIGQUIT");
      const restarted = () =>
        query(databaseUrl, "SELECT WHERE pg_postmaster_start_time() > $1::timestamptz + '1 ms'", [started]);
      await until(
        () =>
          restarted().then(
            (rows) => rows.length,
            () => 0,
          ),
        120_000,
      );
    },
  };
}

const countBy = <Row>(rows: Row[], keyOf: (row: Row) => string) =>
  rows.reduce(
    (counts, row) => counts.set(keyOf(row), (counts.get(keyOf(row)) ?? 0) + 1),
    new Map<string, number>(),
  );

test(`nothing acknowledged is lost or doubled through ${kills} kills and ${postgresStops} stops of Postgres`, {
  timeout: TIME_LIMIT_MS,
}, async () => {
  const [sume, openrouter, app] = await Promise.all([
    Simulator.start("sume"),
    Simulator.start("openrouter"),
    SimulatedApp.start(),
  ]);
  onTestFinished(async () => void (await Promise.all([sume.close(), openrouter.close(), app.close()])));
  const host = await startFileHost();
  const copying = copyingInto();
  const pair = await startPair({
    ...copying,
    SUME_WEBHOOK_SECRET: sume.secret,
    OPENROUTER_WEBHOOK_SECRET: openrouter.secret,
  });
  app.secret = (
    await pair.instances[0].api("POST", "/destinations", { name: "app", url: app.url })
  ).body.secret;

  const { jobs, messages } = plan(sume, openrouter, host.url);
  const sender = new Sender(pair.instances.flatMap(({ url, webhookPortUrl }) => [webhookPortUrl, url]));

  // The first fault is sure to strike in mid-copy. The others take their chance.
  host.isHolding = true;
  await sender.retry(
    messages.find(({ simulator, jobId }) => simulator === sume && jobs.get(jobId)!.links[0])!,
  );
  const findCopier = async () =>
    pair.instances.indexOf(await until(() => pair.instances.find(copiesUnderWay), 60_000));
  let victim = await findCopier();
  let killsInMidCopy = 0;
  async function kill() {
    victim = host.isHolding ? await findCopier() : 1 - victim;
    if (copiesUnderWay(pair.instances[victim]) > 0) killsInMidCopy++;
    const restarted = pair.killAndRestart(victim);
    host.isHolding = false;
    return restarted;
  }

  const order = dice(kills + postgresStops, 2);
  const faults = order
    .map((place, index) => ({
      place: index === 0 ? -1 : place,
      strike: index < kills ? kill : pair.stopPostgres,
    }))
    .sort((a, b) => a.place - b.place);

  // The messages go in stretches, and a fault strikes halfway through each, with requests in flight.
  const retries: Promise<void>[] = [];
  const stretch = Math.ceil(messages.length / faults.length);
  for (const [index, { strike }] of faults.entries()) {
    const waiting = messages.slice(index * stretch, (index + 1) * stretch).reverse();
    let struck: Promise<void> | undefined;
    const connection = async () => {
      for (let message = waiting.pop(); message; message = waiting.pop()) {
        if (waiting.length < stretch / 2) struck ??= strike();
        if (await sender.attempt(message, message.startsWrong ? "wrong" : undefined)) continue;
        retries.push(sender.retry(message));
        await sleep(50);
      }
    };
    await Promise.all(Array.from({ length: 64 }, connection));
    await struck;
  }
  await Promise.all(retries);
  expect(sender.givenUp).toEqual([]);
  expect(sender.inDoubt.size).toBeGreaterThan(0);

  const stored = await query(
    pair.databaseUrl,
    `SELECT id::text AS "deliveryId", job_id AS "jobId", verdict, encode(sha256(body), 'hex') AS "bodyHash" FROM deliveries`,
  );
  const storedById = new Map(stored.map((row) => [row.deliveryId, row]));
  const lost = sender.ledger.filter((entry) => {
    const row = storedById.get(entry.deliveryId);
    return row?.bodyHash !== entry.bodyHash || row.verdict !== entry.verdict || row.jobId !== entry.jobId;
  });
  expect(lost.slice(0, 5), `${lost.length} acknowledged deliveries are not stored as they were sent`).toEqual(
    [],
  );

  const rows = await query(
    pair.databaseUrl,
    `SELECT job_id, outcome, duplicates, retries + coalesce(claim.count, 0) AS retries,
       (SELECT count(*)::int FROM events WHERE (source_id, job_id) = (jobs.source_id, jobs.job_id)) AS events
     FROM jobs LEFT JOIN retry_claims AS claim USING (source_id, job_id)`,
  );
  expect(rows.length).toBe(jobs.size);
  const storedVerdicts = countBy(stored, (row) => `${row.jobId} ${row.verdict}`);
  const answered = countBy(sender.ledger, (entry) => entry.jobId);
  const wrong = rows.filter(({ job_id: id, outcome, events, duplicates, retries }) => {
    const [accepted, repeats, rejected] = ["accepted", "duplicate", "rejected"].map(
      (verdict) => storedVerdicts.get(`${id} ${verdict}`) ?? 0,
    );
    const unanswered = accepted + repeats + rejected - answered.get(id)!;
    const truth = jobs.get(id)!;
    const isRight = outcome === truth.outcome && events === truth.events && accepted === events;
    return (
      !isRight || duplicates !== repeats || retries !== rejected || unanswered > (sender.inDoubt.get(id) ?? 0)
    );
  });
  expect(wrong.slice(0, 5)).toEqual([]);

  const idsByOutcome = () => {
    const ids = new Map<string, Set<string>>();
    for (const { id, json } of app.accepted) {
      const key = `${json.data.jobId} ${json.data.outcome}`;
      ids.set(key, (ids.get(key) ?? new Set<string>()).add(id));
    }
    return ids;
  };
  await until(async () => {
    await sleep(500);
    const ids = idsByOutcome();
    return [...jobs].every(([id, { outcome }]) => ids.has(`${id} ${outcome}`));
  }, 150_000);
  expect([...idsByOutcome()].filter(([, ids]) => ids.size > 1)).toEqual([]);
  expect(new Set(app.accepted.map(({ id }) => id)).size).toBe(idsByOutcome().size);
  expect(app.received.filter(({ verified }) => !verified)).toEqual([]);

  expect(killsInMidCopy).toBeGreaterThan(0);
  const links = [...jobs.values()].flatMap((job) => job.links);
  await allKept(pair.databaseUrl, 150_000);
  await expectKeptOnce(pair.databaseUrl, copying.LANDFALL_FILES, links);
  for (const { data } of app.accepted.map(({ json }) => json)) {
    if (data.outcome !== "completed") continue;
    expect(data.outputs.map(({ url }: any) => url)).toEqual(jobs.get(data.jobId)!.links);
    for (const { url, file } of data.outputs) {
      const served = Buffer.from(await (await fetch(file.url)).arrayBuffer());
      expect(served.equals(contentAt(url)), file.url).toBe(true);
    }
  }
  console.log(
    `${sender.ledger.length} answers in the ledger, ${stored.length} deliveries stored, ${jobs.size} jobs, ${app.accepted.length} forwards, ${links.length} files, ${killsInMidCopy} kills in mid-copy`,
  );
});
