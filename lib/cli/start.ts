import { once } from "node:events";
import { flushLog, log } from "@/lib/common/log";
import { dashboardLink, settings, webhookUrl } from "@/lib/common/settings";
import { BUILT_IN_SOURCES } from "@/lib/providers/registry";
import { tell } from "@/lib/runtime/progress";
import { type RunningLandfall, startLandfall } from "@/lib/runtime/start";
import { stopRequest } from "./stop-request";

function welcome({ url, setupUrl }: RunningLandfall): string {
  if (settings().role === "worker") return `Landfall is ready as a worker. Health: ${url}/api/health`;
  const rows = [
    setupUrl ? ["Create your account", setupUrl] : ["Dashboard", dashboardLink("")],
    ...BUILT_IN_SOURCES.map(({ slug }) => [`Webhooks: ${slug}`, webhookUrl(slug)]),
  ];
  return `\nLandfall is ready.\n\n${rows.map(([label = "", link]) => `  ${label.padEnd(22)}${link}\n`).join("")}`;
}

export async function start({ dev }: { dev?: boolean }): Promise<void> {
  const landfall = await startLandfall({ dev });
  // Until now a signal simply ends the process: no request has been answered, and Postgres follows us down.
  const stopped = once(stopRequest(), "abort");
  const { url, webhookPortUrl } = landfall;
  // The set-up link lets its holder in, so it stays out of the log.
  tell(welcome(landfall));
  log().info({ url, webhookPortUrl, role: settings().role }, "Listening");
  await flushLog();

  await stopped;
  log().info("Stopping once the requests in flight are finished");
  await landfall.stop();
}
