import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { Simulator } from "@/lib/simulators/simulator";
import { spawnCommand } from "../support/command";
import { type Landfall, launchLandfall } from "../support/landfall";
import { MiB, peakMemory } from "../support/memory";
import { query, TEST_SECRET_KEY } from "../support/postgres";
import { until } from "../support/waiting";
import { type Figure, whole } from "./figure";
import { figuresOf, timeAll } from "./history";
import { portTarget } from "./ingest";
import { seedJobs } from "./seed";
import { loadRound } from "./target";

const LIMIT_MS = 600_000;

const REJECTION_ROUTES = {
  list: "/api/v1/deliveries?verdict=rejected",
  groups: "/api/v1/deliveries/groups",
  "how many now verify": "/api/v1/deliveries/recovery?source=sume",
  "needs attention": "/api/v1/overview/attention",
};

type Cost = { seconds: number; peakBytes: number };

/** On a process of its own, so that the peak is this work's. */
async function costOf(databaseUrl: string, work: (landfall: Landfall) => Promise<unknown>): Promise<Cost> {
  const landfall = await launchLandfall({ databaseUrl });
  await landfall.api("GET", "/jobs");
  writeFileSync(`/proc/${landfall.pid}/clear_refs`, "5");
  const startedAt = performance.now();
  await work(landfall);
  const cost = { seconds: (performance.now() - startedAt) / 1000, peakBytes: peakMemory(landfall.pid) };
  await landfall.stop();
  return cost;
}

function expectCount(what: string, count: number, expected: number) {
  if (count !== expected) throw new Error(`Expected ${expected} ${what}, but there are ${count}.`);
}

const countOf = async (databaseUrl: string, rows: string) =>
  (await query(databaseUrl, `SELECT count(*)::int FROM ${rows}`))[0].count;

async function runBulk(landfall: Landfall, path: string, body: object) {
  const { id } = (await landfall.api("POST", path, body)).body;
  await until(async () => (await landfall.api("GET", `/bulk/${id}`)).body.state !== "running", LIMIT_MS);
}

async function backupCost(databaseUrl: string): Promise<Cost> {
  const folder = mkdtempSync(join(tmpdir(), "landfall-bench-"));
  const startedAt = performance.now();
  const env = { DATABASE_URL: databaseUrl, LANDFALL_SECRET_KEY: TEST_SECRET_KEY };
  const { child, ended } = spawnCommand(["backup", join(folder, "backup")], { env });
  let peakBytes = 0;
  const watch = setInterval(() => {
    if (child.exitCode === null) peakBytes = peakMemory(child.pid!) || peakBytes;
  }, 20);
  const { code, output } = await ended.finally(() => clearInterval(watch));
  rmSync(folder, { recursive: true });
  if (code !== 0) throw new Error(output);
  return { seconds: (performance.now() - startedAt) / 1000, peakBytes };
}

/** `count` webhooks are rejected for want of a secret; then they are recovered, exported, resent, backed up and erased. */
async function costsAt(count: number, sume: Simulator) {
  const first = await launchLandfall();
  const { databaseUrl } = first;
  for (let sent = 0; sent < count; sent += 10_000) {
    await loadRound({ ...portTarget(first, sume), status: 401 }, 10_000, { seconds: 120 });
  }
  await first.api("PATCH", "/sources/sume", { secrets: [sume.secret] });
  const timings = await timeAll(first, { "Rejection routes": REJECTION_ROUTES });
  await first.stop();

  const recovery = await costOf(databaseUrl, (landfall) =>
    runBulk(landfall, "/deliveries/recovery", { source: "sume" }),
  );
  expectCount("recovered jobs", await countOf(databaseUrl, "jobs"), count);

  const exported = await costOf(databaseUrl, async ({ url, token }) => {
    const response = await fetch(`${url}/api/v1/jobs/export?format=csv`, {
      headers: { authorization: `Bearer ${token}` },
    });
    expectCount("exported lines", (await response.text()).trimEnd().split("\n").length, count + 1);
  });

  const resend = await costOf(databaseUrl, async (landfall) => {
    await landfall.api("POST", "/destinations", { name: "Paused", url: sume.url, paused: true });
    await runBulk(landfall, "/jobs/bulk", { action: "resend", filter: {} });
  });
  expectCount("forwards", await countOf(databaseUrl, "forwards"), count);

  const aged = await launchLandfall({ env: { LANDFALL_ROLE: "web" } });
  await seedJobs(aged.databaseUrl, count);
  // Set where no worker runs, so that pruning begins with the next start and not half a minute into it.
  await aged.api("PATCH", "/retention", { jobDays: 1 });
  await aged.stop();
  const pruning = await costOf(aged.databaseUrl, async (landfall) => {
    await until(async () => (await landfall.api("GET", "/retention")).body.prunedAt, LIMIT_MS);
  });
  expectCount(
    "old jobs",
    await countOf(aged.databaseUrl, "jobs WHERE updated_at < now() - interval '25 hours'"),
    0,
  );

  const backup = await backupCost(databaseUrl);

  await query(databaseUrl, "UPDATE forwards SET state = 'delivered'");
  const erase = await costOf(databaseUrl, (landfall) =>
    runBulk(landfall, "/jobs/bulk", { action: "erase", filter: { source: "sume" } }),
  );
  expectCount("erased jobs", await countOf(databaseUrl, "jobs WHERE erased_at IS NOT NULL"), count);
  expectCount("bodies", await countOf(databaseUrl, "deliveries WHERE body IS NOT NULL"), 0);

  const costs: Record<string, Cost> = {
    Export: exported,
    "Bulk recovery": recovery,
    "Bulk resend": resend,
    "Bulk erase": erase,
    Pruning: pruning,
    Backup: backup,
  };
  return { costs, timings };
}

export async function benchBulk(): Promise<Figure[]> {
  const sume = await Simulator.start("sume");
  const [small, large] = [await costsAt(10_000, sume), await costsAt(100_000, sume)];
  await sume.close();
  const figures = Object.entries(large.costs).map(([work, { seconds, peakBytes }]) => ({
    work: `${work}, 10,000 then 100,000`,
    result: `${small.costs[work].seconds.toFixed(1)} s, ${seconds.toFixed(1)} s; peak ${whole(small.costs[work].peakBytes / MiB)} MiB, ${whole(peakBytes / MiB)} MiB`,
    goal: "12x the time and 1.25x the memory, or less",
    met: seconds <= 12 * small.costs[work].seconds && peakBytes <= 1.25 * small.costs[work].peakBytes,
  }));
  return [...figures, ...figuresOf("100,000 rejections", small.timings, large.timings)];
}
