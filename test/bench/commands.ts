import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { SimulatedApp } from "@/lib/simulators/app";
import { spawnCommand } from "../support/command";
import type { Landfall } from "../support/landfall";
import { type Figure, milliseconds } from "./figure";
import { median } from "./load";
import { SEEDED } from "./seed";

const SAMPLES = 3;
const SLOWEST_PAGE_MS = 200;

/** From starting the process to its end, or for `listen` to the first event that the app has taken. */
async function timeCommand(landfall: Landfall, [name, ...args]: string[]): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "landfall-commands-"));
  const env = { LANDFALL_API_TOKEN: landfall.token, LANDFALL_DATA_DIR: folder };
  const startedAt = performance.now();
  const { child, printed, ended } = spawnCommand([name, "--from", landfall.url, ...args], { env });
  await (name === "listen" ? printed(/^200 /m) : ended);
  const ms = performance.now() - startedAt;
  child.kill();
  const { code, output } = await ended;
  rmSync(folder, { recursive: true });
  if (code !== 0) throw new Error(`landfall ${name} failed: ${output}`);
  return ms;
}

/** The time of each page of the whole feed, under a filter that no job passes. */
async function timeFruitlessPages(landfall: Landfall): Promise<number[]> {
  const times: number[] = [];
  for (let place = "since=1970-01-01"; ; ) {
    const startedAt = performance.now();
    const { body } = await landfall.api(
      "GET",
      `/outcomes?metadataKey=customer&metadataValue=nobody&${place}`,
    );
    times.push(performance.now() - startedAt);
    if (body.caughtUp) return times;
    place = `cursor=${body.nextCursor}`;
  }
}

/** Both must have been filled by `seedHistory`, with 10,000 jobs and with `size`, and have received nothing since. */
export async function commandFigures(
  small: Landfall,
  large: Landfall,
  size = "a million",
): Promise<Figure[]> {
  // Ids come from a job's number, so the longer history has this one too.
  const [{ jobId }] = (await small.api("GET", "/jobs?source=sume&limit=1")).body.data;
  const app = await SimulatedApp.start();
  const to = ["--forward-to", app.url];
  const rare = `customer=${SEEDED.customers.rare}`;
  const commands = {
    replay: ["replay", "sume", jobId, ...to],
    "listen --since 45d": ["listen", "--since", "45d", ...to],
    "listen --since 60d, for one job in 5,000": ["listen", "--since", "60d", "--metadata", rare, ...to],
    "jobs, with a search": ["jobs", "quota exhausted"],
    "jobs, for one job in 5,000": ["jobs", "--source", "sume", "--outcome", "completed", "--metadata", rare],
    "jobs --json --limit 5000": ["jobs", "--json", "--limit", "5000"],
  };

  const figures: Figure[] = [];
  for (const [name, args] of Object.entries(commands)) {
    const samples: [number[], number[]] = [[], []];
    for (let sample = 0; sample < SAMPLES; sample++) {
      samples[0].push(await timeCommand(small, args));
      samples[1].push(await timeCommand(large, args));
    }
    const [smallMs, largeMs] = samples.map(median);
    figures.push({
      work: `landfall ${name}, on ${size} jobs`,
      result: `${milliseconds(largeMs)} (${milliseconds(smallMs)} on 10,000)`,
      goal: "2x",
      met: largeMs <= 2 * smallMs,
    });
  }
  await app.close();

  const pages = await timeFruitlessPages(large);
  const total = pages.reduce((sum, ms) => sum + ms);
  figures.push({
    work: `The feed of ${size} jobs, under a filter that none passes`,
    result: `${milliseconds(total)} for ${pages.length} pages; slowest ${milliseconds(Math.max(...pages))}`,
    goal: `each under ${SLOWEST_PAGE_MS} ms`,
    met: Math.max(...pages) < SLOWEST_PAGE_MS,
  });
  return figures;
}
