import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { listenOnLoopback } from "@/lib/simulators/loopback";
import { Simulator } from "@/lib/simulators/simulator";
import type { Landfall } from "../support/landfall";
import { createDatabase, query } from "../support/postgres";
import { until } from "../support/waiting";
import { type Figure, milliseconds, rateFigure } from "./figure";
import { launchInUse, portTarget } from "./ingest";
import { median } from "./load";
import { compare, loadRound } from "./target";
import { newWebhook } from "./traffic";

const BACKLOG = 8_000;
const ROUNDS = 3;
const CONCURRENCY = 10;
const IDLE_SAMPLES = 21;
/** Long enough for the sender to have given up the destination, so that each event has to wake it. */
const IDLE_MS = 600;

/** An app that does as little as it can, since it shares the processor with what is measured. */
async function startApp() {
  const app = { arrivals: new Map<string, number>(), sample: "" };
  const server = await listenOnLoopback(async (request, response) => {
    app.arrivals.set(String(request.headers["webhook-id"]), performance.now());
    if (app.sample) request.resume();
    else app.sample = await text(request);
    response.writeHead(204).end();
  });
  return Object.assign(app, { url: `http://127.0.0.1:${server.port}/`, close: () => server.close() });
}
type App = Awaited<ReturnType<typeof startApp>>;

/** From the first arrival until every attempt is recorded. */
async function drainRate(app: App, release: () => Promise<unknown>, databaseUrl: string, unfinished: string) {
  app.arrivals.clear();
  await release();
  await until(() => app.arrivals.size === BACKLOG, 120_000);
  await until(async () => (await query(databaseUrl, `${unfinished} LIMIT 1`)).length === 0);
  const [first] = app.arrivals.values();
  return BACKLOG / ((performance.now() - first) / 1000);
}

async function landfallRound(landfall: Landfall, simulator: Simulator, app: App, destinationId: number) {
  const setPaused = (paused: boolean) => landfall.api("PATCH", `/destinations/${destinationId}`, { paused });
  await setPaused(true);
  await loadRound(portTarget(landfall, simulator), BACKLOG, { seconds: 120 });
  return drainRate(
    app,
    () => setPaused(false),
    landfall.databaseUrl,
    "SELECT FROM forwards WHERE state = 'pending'",
  );
}

function baselineRound(databaseUrl: string, app: App, round: number) {
  const addJobs = () =>
    query(
      databaseUrl,
      `SELECT count(graphile_worker.add_job('forward', json_build_object('id', $1::text || n, 'body', $2::text)))
       FROM generate_series(1, ${BACKLOG}) AS n`,
      [`msg_${round}_`, app.sample],
    );
  return drainRate(app, addJobs, databaseUrl, "SELECT FROM graphile_worker.jobs");
}

async function idleLatency(landfall: Landfall, simulator: Simulator, app: App): Promise<number> {
  const samples: number[] = [];
  while (samples.length < IDLE_SAMPLES) {
    await sleep(IDLE_MS + Math.random() * 100);
    app.arrivals.clear();
    await simulator.send(newWebhook(simulator), `${landfall.url}/api/webhooks/sume`);
    const acknowledgedAt = performance.now();
    await until(() => app.arrivals.size);
    const [arrivedAt] = app.arrivals.values();
    samples.push(arrivedAt - acknowledgedAt);
  }
  return median(samples);
}

async function ingestWithDestination(landfall: Landfall, simulator: Simulator) {
  const plain = await launchInUse(simulator);
  const isDrained = async () =>
    (await query(landfall.databaseUrl, "SELECT FROM forwards WHERE state = 'pending' LIMIT 1")).length === 0;
  const rates = await compare({
    with: { ...portTarget(landfall, simulator), settle: () => until(isDrained, 120_000) },
    without: portTarget(plain, simulator),
  });
  await plain.stop();
  return rateFigure("Ingest with one destination, against none", rates.with, rates.without, 0.5);
}

export async function benchForwarding(): Promise<Figure[]> {
  const [simulator, app, baselineUrl] = await Promise.all([
    Simulator.start("sume"),
    startApp(),
    createDatabase(),
  ]);
  const landfall = await launchInUse(simulator);
  const { body: destination } = await landfall.api("POST", "/destinations", {
    name: "App",
    url: app.url,
    concurrency: CONCURRENCY,
  });
  await query(baselineUrl, "CREATE TABLE attempts (id text PRIMARY KEY, at timestamptz, status int, ms int)");
  const script = join(import.meta.dirname, "forwarding-baseline.ts");
  const baseline = spawn(
    process.execPath,
    ["--import", "tsx", script, baselineUrl, app.url, destination.secret, String(CONCURRENCY)],
    {
      stdio: ["ignore", "pipe", "inherit"],
    },
  );
  try {
    await once(baseline.stdout, "data");
    const rates = { ours: [] as number[], theirs: [] as number[] };
    for (let round = 0; round <= ROUNDS; round++) {
      rates.ours.push(await landfallRound(landfall, simulator, app, destination.id));
      rates.theirs.push(await baselineRound(baselineUrl, app, round));
    }
    const afterWarmUp = (rounds: number[]) => ({ perSecond: median(rounds.slice(1)) });
    const latency = await idleLatency(landfall, simulator, app);
    return [
      rateFigure(
        "Draining a backlog, against a default graphile-worker task",
        afterWarmUp(rates.ours),
        afterWarmUp(rates.theirs),
        1.5,
      ),
      {
        work: "From acknowledgement to the app, when idle (median)",
        result: milliseconds(latency),
        goal: "25 ms or less",
        met: latency <= 25,
      },
      await ingestWithDestination(landfall, simulator),
    ];
  } finally {
    baseline.kill();
    await Promise.all([once(baseline, "exit"), landfall.stop(), simulator.close(), app.close()]);
  }
}
