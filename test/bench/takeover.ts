import { SimulatedApp } from "@/lib/simulators/app";
import { launchLandfall } from "../support/landfall";
import { SUME_SECRET, sendWebhook } from "../support/signed-webhook";
import { until } from "../support/waiting";
import { addDestination } from "./app";
import { type Figure, under } from "./figure";

const env = { SUME_WEBHOOK_SECRET: SUME_SECRET };

/** From the signal until another instance has sent the forward that the first had in flight. */
async function secondsToResume(signal: "SIGKILL" | "SIGSTOP"): Promise<number> {
  const [app, first] = [await SimulatedApp.start(), await launchLandfall({ env })];
  app.secret = (await addDestination(first, app)).secret;
  app.answer = { hang: true };
  await sendWebhook(first.url, "job_held");
  await until(() => app.received.length);
  const second = await launchLandfall({ env, databaseUrl: first.databaseUrl });
  process.kill(first.pid, signal);
  const signalledAt = performance.now();
  app.answer = {};
  await until(() => app.accepted.length, 120_000);
  const seconds = (performance.now() - signalledAt) / 1000;
  await Promise.all([first.kill(), second.stop(), app.close()]);
  return seconds;
}

export async function benchTakeover(): Promise<Figure[]> {
  const [killed, frozen] = await Promise.all([secondsToResume("SIGKILL"), secondsToResume("SIGSTOP")]);
  return [
    under("Until work that a killed instance held resumes", killed, 30, "s"),
    under("Until work that a frozen instance held resumes", frozen, 30, "s"),
  ];
}
