import { performance } from "node:perf_hooks";
import { processWide } from "@/lib/common/process-wide";
import { wake } from "@/lib/work/wake";

export const FORWARDS = "forwards";

const WINDOW_MS = 100;
const BURST = { busyShare: 0.8, commitsPerSecond: 20 };

const queued = processWide("forwards-queued", () => ({ commits: 0 }));
let lately = { start: performance.eventLoopUtilization(), wasBurst: false };

/** Call after committing forwards. It is kept out of the commit, where a notification would make instances take turns. */
export function wakeSenders(): void {
  queued.commits += 1;
  wake(FORWARDS);
}

/**
 * Whether webhooks are pouring in while this process has little time to spare. Sending then gives way: a
 * forward can wait in its table, but a provider waits only seconds for its answer.
 */
export function isUnderPressure(): boolean {
  const { active, idle, utilization } = performance.eventLoopUtilization(lately.start);
  if (active + idle >= WINDOW_MS) {
    const commitsPerSecond = (1000 * queued.commits) / (active + idle);
    const wasBurst = utilization > BURST.busyShare && commitsPerSecond > BURST.commitsPerSecond;
    lately = { start: performance.eventLoopUtilization(), wasBurst };
    queued.commits = 0;
  }
  return lately.wasBurst;
}
