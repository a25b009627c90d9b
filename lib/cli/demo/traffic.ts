import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/common/log";
import { strayMishaps } from "./mishaps";
import { createJob, type Stage } from "./stage";
import { between, chance, presentOrder } from "./workload";

const JOBS_BETWEEN_MISHAPS = 15;

/** A job from submission to its webhook, as the user's app and the provider would play it. */
async function liveJob(stage: Stage, signal: AbortSignal): Promise<void> {
  const { slug, fields, ending, seconds } = presentOrder();
  const simulator = stage.simulators[slug];
  const job = createJob(stage, slug, fields);
  await stage.expectJobs(slug, [job]);

  await sleep(seconds * 1000, undefined, { signal });
  simulator.end(job, ending);
  const webhookIsLost = simulator.sourceInput().apiKey !== undefined && chance(0.05);
  if (webhookIsLost) return;
  await simulator.deliver(job);
  if (chance(0.06)) await simulator.deliver(job);
}

/** Keeps jobs coming until the signal aborts. */
export async function runTraffic(stage: Stage, signal: AbortSignal): Promise<void> {
  const report = (err: unknown) => {
    if (!signal.aborted) log().error({ err }, "Simulated traffic failed");
  };
  const mishaps = strayMishaps(stage);
  for (let count = 1; !signal.aborted; count++) {
    liveJob(stage, signal).catch(report);
    if (count % JOBS_BETWEEN_MISHAPS === 0) {
      mishaps[(count / JOBS_BETWEEN_MISHAPS) % mishaps.length]?.(new Date()).catch(report);
    }
    await sleep(between(2000, 7000), undefined, { signal }).catch(report);
  }
}
