import type { ChildProcess } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, existsSync, readdirSync, readFileSync, renameSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import pg from "pg";
import { lockDataFolder, socketPathTo } from "../data-folder";
import { tell, withProgress } from "../progress";
import { type Account, accountFor, prepareHome, spawnOnCluster } from "./account";
import { requirePrograms } from "./install";
import { clusterName, stopOrphan, stopWithThisProcess } from "./orphan";
import type { Programs } from "./programs";
import { adjustReserve } from "./reserve";
import { FIXED_OPTIONS, initialConfiguration, localeOptions, WAL_SEGMENTS } from "./tuning";

const USER = "landfall";
const RESTART_DELAYS_MS = { first: 100, longest: 5000 };
const LARGEST_LOG_BYTES = 5 * 2 ** 20;
const SLOW_START_MS = 3000;

type Place = { home: string; cluster: string; logFile: string; account?: Account };

type PrivatePostgres = { url: string; stop(): Promise<void> };

export function privateDatabaseUrl(dataDir: string): string {
  const socketDir = encodeURIComponent(join(socketPathTo(dataDir), "postgres"));
  // Spelled out in full, so that the user's PG* variables cannot redirect it.
  return `postgresql://${USER}@localhost:5432/postgres?host=${socketDir}&sslmode=disable`;
}

export function hasCluster(dataDir: string): boolean {
  return existsSync(join(dataDir, "postgres", "cluster", "PG_VERSION"));
}

const hasEnded = (child: ChildProcess) => child.exitCode !== null || child.signalCode !== null;

function failure(what: string, { logFile }: Place): Error {
  const lines = readFileSync(logFile, "utf8").trim().split("\n");
  const cause = lines.slice(-10).findLast((line) => /FATAL|PANIC|error:/.test(line)) ?? lines.at(-1);
  return new Error(`${what}: ${cause} (more in ${logFile})`);
}

/** Made under another name and then renamed, so that an interrupted first start leaves no half cluster. */
async function createCluster(programs: Programs, place: Place): Promise<void> {
  for (const name of readdirSync(place.home).filter((name) => name.startsWith("draft-"))) {
    rmSync(join(place.home, name), { recursive: true, force: true, maxRetries: 5 });
  }
  const draft = `draft-${Date.now()}`;
  const options = [
    `--username=${USER}`,
    "--auth-local=trust",
    "--auth-host=reject",
    WAL_SEGMENTS,
    ...localeOptions(),
  ];
  const initdb = spawnOnCluster(join(programs.binDir, "initdb"), options, { ...place, cluster: draft });
  const [code] = await once(initdb, "exit");
  if (code !== 0) throw failure("Could not create the private Postgres", place);
  appendFileSync(join(place.home, draft, "postgresql.conf"), initialConfiguration(programs));
  renameSync(join(place.home, draft), join(place.home, place.cluster));
}

async function acceptsConnections(url: string): Promise<boolean> {
  const client = new pg.Client({ connectionString: url, connectionTimeoutMillis: 2000 });
  client.on("error", () => {});
  try {
    await client.connect();
    return true;
  } catch {
    return false;
  } finally {
    await client.end();
  }
}

async function launch(programs: Programs, place: Place, url: string): Promise<ChildProcess> {
  const clusterDir = join(place.home, place.cluster);
  const notice = setTimeout(() => tell("Waiting for Postgres to recover..."), SLOW_START_MS);
  try {
    await stopOrphan(clusterDir);
    if (existsSync(place.logFile) && statSync(place.logFile).size > LARGEST_LOG_BYTES) {
      renameSync(place.logFile, `${place.logFile}.old`);
    }
    const options = [...FIXED_OPTIONS, "-c", `cluster_name=${clusterName(clusterDir)}`];
    const postgres = spawnOnCluster(join(programs.binDir, "postgres"), options, place);
    await once(postgres, "spawn");
    stopWithThisProcess(postgres);
    while (!(await acceptsConnections(url))) {
      if (hasEnded(postgres)) throw failure("The private Postgres did not start", place);
      await sleep(25);
    }
    return postgres;
  } finally {
    clearTimeout(notice);
  }
}

/** Keeps Postgres running until the returned function is called. */
function supervise(
  first: ChildProcess,
  relaunch: () => Promise<ChildProcess>,
  report: (message: string) => void,
): () => Promise<void> {
  let postgres = first;
  const stopping = new AbortController();
  const supervision = (async () => {
    let delay = RESTART_DELAYS_MS.first;
    while (true) {
      if (!hasEnded(postgres)) {
        if (stopping.signal.aborted) postgres.kill("SIGINT");
        await once(postgres, "exit");
        delay = RESTART_DELAYS_MS.first;
        if (!stopping.signal.aborted) report("The private Postgres stopped; starting it again");
      }
      await sleep(delay, undefined, { signal: stopping.signal }).catch(() => {});
      if (stopping.signal.aborted) return;
      try {
        postgres = await relaunch();
      } catch (error) {
        report((error as Error).message);
        delay = Math.min(delay * 2, RESTART_DELAYS_MS.longest);
      }
    }
  })();
  return async () => {
    stopping.abort();
    postgres.kill("SIGINT");
    await supervision;
  };
}

/** Locks the data folder and runs its cluster, creating it if need be and restarting it if it dies. */
export async function startPrivatePostgres(
  dataDir: string,
  report: (message: string) => void = tell,
): Promise<PrivatePostgres> {
  const unlock = await lockDataFolder(dataDir);
  try {
    const home = join(dataDir, "postgres");
    const major = hasCluster(dataDir)
      ? Number(readFileSync(join(home, "cluster", "PG_VERSION"), "utf8"))
      : undefined;
    const programs = await requirePrograms(major, accountFor(home));
    // Looked up again, because installing Postgres may have added its user.
    const place = {
      home,
      cluster: "cluster",
      logFile: join(dataDir, "postgres.log"),
      account: accountFor(home),
    };
    prepareHome(home, place.account);
    if (!major)
      await withProgress(`Creating a private Postgres in ${dataDir}`, () => createCluster(programs, place));

    const url = privateDatabaseUrl(dataDir);
    const relaunch = () => adjustReserve(dataDir).then(() => launch(programs, place, url));
    const stopPostgres = supervise(await relaunch(), relaunch, report);
    return { url, stop: () => stopPostgres().finally(unlock) };
  } catch (error) {
    unlock();
    throw error;
  }
}
