import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { launchBrowser } from "../support/browser";
import { type Landfall, launchLandfall } from "../support/landfall";
import { residentMemory } from "../support/memory";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";
import { type Figure, under } from "./figure";

const IDLE_MS = 30_000;

/** Every script that the browser fetches until the list is shown and the network is quiet, as sent. */
async function jobsPageScriptBytes(landfall: Landfall): Promise<number> {
  const browser = await launchBrowser();
  const page = await browser.newPage({ baseURL: landfall.url });
  await page.request.post("/api/auth/sign-in/email", { data: landfall.admin, failOnStatusCode: true });
  const sizes: Promise<{ responseBodySize: number }>[] = [];
  page.on("requestfinished", (request) => request.resourceType() === "script" && sizes.push(request.sizes()));
  await page.goto("/jobs", { waitUntil: "networkidle" });
  await page.getByText("job_footprint").first().waitFor();
  const bytes = (await Promise.all(sizes)).reduce((total, size) => total + size.responseBodySize, 0);
  // Only now does the server know the time zone, and draw the page with its data.
  await page.reload();
  await browser.close();
  return bytes;
}

/** Of a process and all that it has started, ended or not. Linux counts in hundredths of a second. */
function processorMs(pid: number | string): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ");
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  const own = fields.slice(11, 15).reduce((sum, ticks) => sum + 10 * Number(ticks), 0);
  return children.reduce((sum, child) => sum + processorMs(child), own);
}

export async function benchFootprint(): Promise<Figure[]> {
  const dataDir = mkdtempSync(join(tmpdir(), "landfall-bench-"));
  const launch = () =>
    launchLandfall({
      env: { LANDFALL_DATA_DIR: dataDir, LANDFALL_FILES: "", SUME_WEBHOOK_SECRET: SUME_SECRET },
    });
  await (await launch()).stop();

  const startedAt = performance.now();
  const landfall = await launch();
  const { verdict } = await sendWebhook(landfall.url, "job_footprint");
  if (verdict !== "accepted") throw new Error(`The first webhook was ${verdict}.`);
  const readySeconds = (performance.now() - startedAt) / 1000;

  const scriptBytes = await jobsPageScriptBytes(landfall);
  await sleep(IDLE_MS);
  const idleBytes = residentMemory(landfall.pid);
  const busyBefore = processorMs(landfall.pid);
  await sleep(IDLE_MS);
  const busyShare = (processorMs(landfall.pid) - busyBefore) / IDLE_MS;
  await landfall.stop();
  rmSync(dataDir, { recursive: true });

  return [
    under("From the start command to the first stored webhook", readySeconds, 5, "s"),
    under("Resident memory when idle, after a sign-in and a page", idleBytes / 1e6, 300, "MB"),
    under("Processor time when idle, Postgres included", busyShare * 100, 3, "% of a core"),
    under("Compressed script on the jobs page", scriptBytes / 1e3, 250, "KB"),
  ];
}
