import { setTimeout as sleep } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { withFiles } from "@/lib/api/file-listener";
import { prepareAccess } from "@/lib/auth/prepare";
import { flushLog, log } from "@/lib/common/log";
import { listenerUrl, resetSettings, settings } from "@/lib/common/settings";
import { closeDb } from "@/lib/db/client";
import { migrate } from "@/lib/db/migrate";
import { openStore } from "@/lib/files/open-store";
import { watchStore } from "@/lib/files/watch-store";
import { flushIngest } from "@/lib/ingest/queues";
import { readiness } from "@/lib/ingest/readiness";
import { webhookListener } from "@/lib/ingest/webhook-listener";
import { checkSourceEnvironment, prepareSources } from "@/lib/sources/prepare";
import { startEngine } from "@/lib/work/engine";
import { startDashboard } from "./dashboard";
import { adoptDatabase, openDatabase, requireKeyForOutsideDatabase } from "./database";
import { listen } from "./listener";
import { WORK } from "./worker";
import { workerListener } from "./worker-listener";

export type RunningLandfall = {
  url: string;
  webhookPortUrl: string | null;
  /** Where the first account is made, while there is none. */
  setupUrl: string | null;
  stop(): Promise<void>;
};

type Cleanup = () => Promise<unknown>;

/** A database that hangs must not keep the process from ending. */
const within = (limitMs: number, cleanup: Cleanup) => () =>
  Promise.race([cleanup(), sleep(limitMs, undefined, { ref: false })]);

/** Starts everything that the settings ask for, once per process. If it fails, nothing is left running. */
export async function startLandfall({ dev = false } = {}): Promise<RunningLandfall> {
  const { host, port, webhookHost, webhookPort, role, store } = settings();
  checkSourceEnvironment();
  requireKeyForOutsideDatabase();
  // On a large machine V8 lets the heap grow fourfold between collections. Less than twofold slows Next down.
  setFlagsFromString("--heap-growing-percent=100");

  // Stopping goes from the outside in: first whatever takes on work, then whatever that work needs.
  const intake: Cleanup[] = [];
  const foundations: Cleanup[] = [];
  const attempt = (cleanup: Cleanup) =>
    cleanup().catch((err) => log().error({ err }, "Could not stop cleanly"));
  const stop = async () => {
    await Promise.all(intake.splice(0).map(attempt));
    for (const cleanup of foundations.splice(0).reverse()) await attempt(cleanup);
    await flushLog();
  };

  try {
    const main = await listen(host, port, "PORT");
    intake.push(main.close);
    process.env.PORT = String(main.port);
    const webhooks =
      webhookPort === undefined || role === "worker"
        ? undefined
        : await listen(webhookHost, webhookPort, "LANDFALL_WEBHOOK_PORT");
    if (webhooks) {
      intake.push(webhooks.close);
      process.env.LANDFALL_WEBHOOK_PORT = String(webhooks.port);
    }
    resetSettings();

    const database = await openDatabase((message) => log().error(message));
    foundations.push(database.close, within(2000, closeDb), within(5000, flushIngest));
    await migrate(database.url);
    await adoptDatabase(database);
    await prepareSources();
    const { setupUrl } = await prepareAccess();
    // Opens the lasting connection that the first webhook needs, and by which a restore sees this instance.
    await readiness();
    if (store) foundations.push(within(2000, watchStore(await openStore(store))));

    const dashboard = role === "worker" ? undefined : await startDashboard(main.server, dev);
    if (dashboard) foundations.push(within(2000, dashboard.close));
    // Next does the same where it runs: a stray failure should not end the work in flight.
    else process.on("unhandledRejection", (err) => log().error({ err }, "Unexpected error"));
    if (role !== "web") intake.push(within(20_000, await startEngine(WORK)));
    main.serve(withFiles(dashboard?.handler ?? workerListener));
    webhooks?.serve(withFiles(webhookListener));

    const webhookPortUrl = webhooks ? listenerUrl(webhookHost, webhooks.port) : null;
    return { url: settings().localUrl, webhookPortUrl, setupUrl, stop };
  } catch (error) {
    await stop();
    throw error;
  }
}
