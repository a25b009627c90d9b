import { Simulator } from "@/lib/simulators/simulator";
import type { Landfall } from "../support/landfall";
import { query } from "../support/postgres";
import { latencyFigure } from "./app";
import { commandFigures } from "./commands";
import { type Figure, milliseconds, rateFigure } from "./figure";
import { historyRequests, LONG_READS } from "./history-requests";
import { launchInUse, portTarget } from "./ingest";
import { median } from "./load";
import { mcpFigures } from "./mcp";
import { seedHistory } from "./seed";
import { compare, loadRound } from "./target";

const SAMPLES = 5;
const QUICK_MS = 50;
const LONG_READ_MS = 500;
const TABS = 30;
const BESIDE_PER_SECOND = 500;

type Timings = Record<string, Record<string, number>>;

async function timeRequest(landfall: Landfall, path: string): Promise<number> {
  const samples: number[] = [];
  while (samples.length < SAMPLES) {
    const startedAt = performance.now();
    const response = await fetch(landfall.url + path, {
      headers: { authorization: `Bearer ${landfall.token}` },
      redirect: "manual",
    });
    await response.arrayBuffer();
    if (response.status !== 200) throw new Error(`${path} answered ${response.status}.`);
    samples.push(performance.now() - startedAt);
  }
  return median(samples);
}

export async function timeAll(
  landfall: Landfall,
  requests: Record<string, Record<string, string>>,
): Promise<Timings> {
  const timings: Timings = {};
  for (const [group, paths] of Object.entries(requests)) {
    timings[group] = {};
    for (const [name, path] of Object.entries(paths))
      timings[group][name] = await timeRequest(landfall, path);
  }
  return timings;
}

const timeHistory = async (landfall: Landfall) => timeAll(landfall, await historyRequests(landfall));

async function timeBesideIngest(landfall: Landfall, sume: Simulator): Promise<Timings> {
  const done = new AbortController();
  const load = loadRound(portTarget(landfall, sume), 60_000, {
    perSecond: BESIDE_PER_SECOND,
    seconds: 120,
    signal: done.signal,
  });
  const [timings] = await Promise.all([timeHistory(landfall).finally(() => done.abort()), load]);
  return timings;
}

/** Each tab asks again as soon as it has its answer, which is harder than a page that refreshes every few seconds. */
async function latencyBesideTabs(landfall: Landfall, sume: Simulator): Promise<Figure> {
  const endsAt = Date.now() + 120_000;
  let isOpen = true;
  const tabs = Array.from({ length: TABS }, async (_, tab) => {
    while (isOpen && Date.now() < endsAt)
      await landfall.api("GET", `/jobs${tab % 2 ? "" : "/histogram"}?q=order-1`);
  });
  const work = `beside ${TABS} tabs of the slowest search on a million jobs`;
  const figure = await latencyFigure(work, 100, landfall, sume).finally(() => (isOpen = false));
  await Promise.all(tabs);
  return figure;
}

/** One line for each group: its median, its slowest request, and every request that misses the goal. */
export function figuresOf(size: string, small: Timings, large: Timings): Figure[] {
  return Object.entries(large).map(([group, timings]) => {
    const requests = Object.entries(timings).sort(([, a], [, b]) => b - a);
    const missed = requests.filter(([name, ms]) => ms >= QUICK_MS && ms > 2 * small[group][name]);
    const shown = (missed.length > 0 ? missed : requests.slice(0, 1)).map(
      ([name, ms]) => `${name} ${milliseconds(ms)} (${milliseconds(small[group][name])} on 10,000)`,
    );
    return {
      work: `${group} (${requests.length}) on ${size}`,
      result: `median ${milliseconds(median(Object.values(timings)))}; slowest: ${shown.join(", ")}`,
      goal: `2x, or under ${QUICK_MS} ms`,
      met: missed.length === 0,
    };
  });
}

async function longReadsFigure(landfall: Landfall): Promise<Figure> {
  const timings = Object.entries((await timeAll(landfall, { all: LONG_READS })).all);
  return {
    work: "Reads that no index narrows down, on a million jobs",
    result: timings.map(([name, ms]) => `${name} ${milliseconds(ms)}`).join(", "),
    goal: `under ${LONG_READ_MS} ms`,
    met: timings.every(([, ms]) => ms < LONG_READ_MS),
  };
}

/** All groups as one, for a single line. */
const together = (timings: Timings): Timings => ({
  "All of those requests": Object.fromEntries(
    Object.entries(timings).flatMap(([group, each]) =>
      Object.entries(each).map(([name, ms]) => [`${name} (${group})`, ms]),
    ),
  ),
});

export async function benchHistory(): Promise<Figure[]> {
  const sume = await Simulator.start("sume");
  const [empty, small, large] = [await launchInUse(sume), await launchInUse(sume), await launchInUse(sume)];
  await seedHistory(small, 10_000);
  await seedHistory(large, 1_000_000);
  await query(large.databaseUrl, "CHECKPOINT");

  const atRest = figuresOf("a million jobs", await timeHistory(small), await timeHistory(large));
  const longReads = await longReadsFigure(large);
  const commands = await commandFigures(small, large);
  const busy = figuresOf(
    `a million jobs, beside ingest at ${BESIDE_PER_SECOND}/s`,
    together(await timeBesideIngest(small, sume)),
    together(await timeBesideIngest(large, sume)),
  );
  const rates = await compare({ empty: portTarget(empty, sume), large: portTarget(large, sume) });
  const latency = await latencyBesideTabs(large, sume);
  const mcp = await mcpFigures(small, large);
  await Promise.all([empty.stop(), small.stop(), large.stop(), sume.close()]);
  return [
    rateFigure("Ingest on a million jobs, against a new database", rates.large, rates.empty, 0.7),
    ...atRest,
    longReads,
    ...busy,
    ...commands,
    ...mcp,
    latency,
  ];
}
