import { cpus, totalmem } from "node:os";
import setUp from "../support/global-setup";
import { benchBackfill } from "./backfill";
import { benchBulk } from "./bulk";
import type { Figure } from "./figure";
import { benchFiles } from "./files";
import { benchFootprint } from "./footprint";
import { benchForwarding } from "./forwarding";
import { benchHistory } from "./history";
import { benchIngest, benchTraffic } from "./ingest";
import { benchPages } from "./pages";
import { benchTakeover } from "./takeover";
import { benchUsage } from "./usage";

const PARTS: Record<string, () => Promise<Figure[]>> = {
  ingest: benchIngest,
  traffic: benchTraffic,
  forwarding: benchForwarding,
  takeover: benchTakeover,
  files: benchFiles,
  history: benchHistory,
  pages: benchPages,
  usage: benchUsage,
  bulk: benchBulk,
  backfill: benchBackfill,
  footprint: benchFootprint,
};

const wanted = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(PARTS);
const unknown = wanted.find((name) => !(name in PARTS));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(PARTS).join(", ")}.`);
  process.exit(2);
}

const tearDown = await setUp();
let exitCode = 0;
try {
  const memory = Math.round(totalmem() / 2 ** 30);
  console.log(`${cpus().length} cores (${cpus()[0].model}), ${memory} GiB, Node ${process.versions.node}`);
  for (const name of wanted) {
    console.error(`\nMeasuring ${name}...`);
    const figures = await PARTS[name]();
    console.log("\n| Work | Result | Goal | Met |\n|---|---|---|---|");
    for (const { work, result, goal, met } of figures) {
      console.log(`| ${work} | ${result} | ${goal} | ${met ? "yes" : "**no**"} |`);
    }
  }
} catch (error) {
  console.error(error);
  exitCode = 1;
}
await tearDown();
process.exit(exitCode);
