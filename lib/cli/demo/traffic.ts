import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/common/log";
import { createJob, reportsStart, type Stage } from "./stage";
import { between, chance, FAILING_MODEL, type Model, presentOrder, SLOW_MODEL } from "./workload";

/** Brisk while the user first looks, and then near the pace of the history. */
const GAP_SECONDS = { first: 6, growth: 1.25, longest: 75 };

/** The troubled models get just enough jobs to stay failing and slow. */
function modelOfTurn(turn: number): Model | undefined {
  if (turn % 3 === 2) return SLOW_MODEL;
  return turn % 9 === 7 ? FAILING_MODEL : undefined;
}

/** A job from submission to its webhook, as the user's app and the provider would play it. */
async function liveJob(stage: Stage, model: Model | undefined, signal: AbortSignal): Promise<void> {
  const { slug, fields, ending, seconds } = presentOrder(model);
  const { queuedSeconds = 0 } = fields;
  const simulator = stage.simulators[slug];
  const job = createJob(stage, slug, fields);
  await stage.expectJobs(slug, [job]);

  await sleep(queuedSeconds * 1000, undefined, { signal });
  if (reportsStart(slug)) await simulator.deliver(job);
  await sleep((seconds - queuedSeconds) * 1000, undefined, { signal });
  await simulator.finish(job, ending);
  if (chance(0.06)) await simulator.deliver(job);
}

/** Keeps jobs coming until the signal aborts. */
export async function runTraffic(stage: Stage, signal: AbortSignal): Promise<void> {
  const report = (err: unknown) => {
    if (!signal.aborted) log().error({ err }, "Simulated traffic failed");
  };
  for (let turn = 0; !signal.aborted; turn++) {
    liveJob(stage, modelOfTurn(turn), signal).catch(report);
    const gap = Math.min(GAP_SECONDS.first * GAP_SECONDS.growth ** turn, GAP_SECONDS.longest);
    await sleep(gap * between(800, 1200), undefined, { signal }).catch(report);
  }
}
