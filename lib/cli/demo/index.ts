import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createSignInLink } from "@/lib/auth/links";
import { log } from "@/lib/common/log";
import { tell, withProgress } from "@/lib/runtime/progress";
import { startLandfall } from "@/lib/runtime/start";
import { stopRequest } from "../stop-request";
import { addAlertChannel, openAlerts } from "./alerts";
import { type DemoAccess, useDemoEnvironment } from "./environment";
import { copyNewestFiles, copyOlderFiles } from "./files";
import { addDestinations, backdateForwards } from "./forwards";
import { addPrices, announcePastJobs, writeHistory, writeOddJobs } from "./history";
import { writeMendedSecret, writeMishaps } from "./mishaps";
import { enterApiKeys, type Stage, setStage, UNFINISHED_SLUG } from "./stage";
import { runTraffic } from "./traffic";

const STEPS = [
  addDestinations,
  writeMendedSecret,
  writeHistory,
  writeOddJobs,
  announcePastJobs,
  addPrices,
  writeMishaps,
  backdateForwards,
  enterApiKeys,
  copyNewestFiles,
  addAlertChannel,
  openAlerts,
];

function welcome(link: string, { email, password, token }: DemoAccess, stage: Stage): string {
  return `
The demo is ready. This link signs you in, once:

  ${link}

  Or sign in as   ${email} / ${password}
  API token       ${token}

Three questions to try:

  Where is acme's video from Tuesday?                  Jobs: search for customer:acme
  What did each customer and model cost last month?    Usage
  Is a model failing or slow right now?                Overview

To try a recovery, add this signing secret to the source "${UNFINISHED_SLUG}":

  ${stage.simulators[UNFINISHED_SLUG].secret}

Every provider and app here is simulated. Ctrl-C stops the demo and deletes its data.

`;
}

async function perform(access: DemoAccess, signal: AbortSignal): Promise<void> {
  const stage = await setStage(access.token);
  await withProgress("Simulating jobs since the start of last month", async () => {
    for (const step of STEPS) if (!signal.aborted) await step(stage);
  });
  if (signal.aborted) return;
  process.stdout.write(welcome(await createSignInLink(access.email), access, stage));
  const copying = copyOlderFiles(stage, signal).catch((err) =>
    log().error({ err }, "The older files were not copied"),
  );
  await Promise.all([runTraffic(stage, signal), copying]);
}

/** A throwaway Landfall among simulated providers. */
export async function demo({ port }: { port?: string }): Promise<void> {
  const signal = stopRequest();
  const dataDir = mkdtempSync(join(tmpdir(), "landfall-demo-"));
  // On exit, so that a second Ctrl-C cleans up as well.
  process.once("exit", () => rmSync(dataDir, { recursive: true, force: true, maxRetries: 3 }));
  const access = useDemoEnvironment(dataDir, port);
  tell("Starting a throwaway Landfall...");
  const landfall = await startLandfall();
  await perform(access, signal).finally(landfall.stop);
}
