import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { PgBoss } from "pg-boss";
import { Simulator } from "@/lib/simulators/simulator";
import type { Landfall } from "../support/landfall";
import { createDatabase, query } from "../support/postgres";
import { until } from "../support/waiting";
import { type App, addDestination, latencyFigure, startApp } from "./app";
import { type Figure, rateFigure } from "./figure";
import { launchInUse, portTarget } from "./ingest";
import { median } from "./load";
import { compare, loadRound, untilQuiet } from "./target";

const BACKLOG = 8_000;
const ROUNDS = 3;
const CONCURRENCY = 10;
const LARGE_BACKLOG = 100_000;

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
  await untilQuiet(landfall);
  return drainRate(
    app,
    () => setPaused(false),
    landfall.databaseUrl,
    "SELECT FROM forwards WHERE state = 'pending'",
  );
}

async function baselineRound(databaseUrl: string, app: App, round: number) {
  const boss = await new PgBoss({ connectionString: databaseUrl, supervise: false, schedule: false }).start();
  const jobs = Array.from({ length: BACKLOG }, (_, n) => ({
    data: { id: `msg_${round}_${n}`, body: app.sample },
  }));
  const unfinished = "SELECT FROM pgboss.job WHERE name = 'forward' AND state < 'completed'";
  await untilQuiet({});
  return drainRate(app, () => boss.insert("forward", jobs), databaseUrl, unfinished).finally(() =>
    boss.stop(),
  );
}

/** The other destination's app takes 2 ms, so that its backlog is being sent at full speed throughout. */
async function latencyBesideBacklog(simulator: Simulator): Promise<Figure> {
  const [landfall, other] = [await launchInUse(simulator), await startApp(2)];
  const { id } = await addDestination(landfall, other, { paused: true });
  for (let queued = 0; queued < LARGE_BACKLOG; queued += LARGE_BACKLOG / 2) {
    await loadRound(portTarget(landfall, simulator), LARGE_BACKLOG / 2, { seconds: 120 });
  }
  await landfall.api("PATCH", `/destinations/${id}`, { paused: false });
  const figure = await latencyFigure(
    "beside another destination's 100,000 waiting",
    100,
    landfall,
    simulator,
  );
  if (other.arrivals.size >= LARGE_BACKLOG) throw new Error("The backlog ended before the measuring did.");
  await landfall.stop();
  await other.close();
  return { ...figure, met: figure.met && other.repeats === 0 };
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
  const destination = await addDestination(landfall, app, { concurrency: CONCURRENCY });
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
    const ingest = await ingestWithDestination(landfall, simulator);
    await landfall.api("PATCH", `/destinations/${destination.id}`, { paused: true });
    return [
      rateFigure(
        "Draining a backlog, against a pg-boss job for each forward",
        afterWarmUp(rates.ours),
        afterWarmUp(rates.theirs),
        2,
      ),
      await latencyFigure("when idle", 25, landfall, simulator),
      await latencyBesideBacklog(simulator),
      ingest,
    ];
  } finally {
    baseline.kill();
    await Promise.all([once(baseline, "exit"), landfall.stop(), simulator.close(), app.close()]);
  }
}
