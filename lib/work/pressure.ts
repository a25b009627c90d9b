import { performance } from "node:perf_hooks";
import { processWide } from "@/lib/common/process-wide";

const WINDOW_MS = 100;
/** A burst has lulls, in each of which background work would otherwise start a whole batch. */
const LULL_MS = 1000;
const BURST = { busyShare: 0.8, commitsPerSecond: 20 };

const stored = processWide("ingest-commits", () => ({ commits: 0 }));
let windowStart = performance.eventLoopUtilization();
let burstUntil = 0;

export function noteIngestCommit(): void {
  stored.commits += 1;
}

/**
 * Whether webhooks are pouring in while this process has little time to spare. Background work then gives way:
 * it can wait in its table, but a provider waits only seconds for its answer.
 */
export function isUnderPressure(): boolean {
  const { active, idle, utilization } = performance.eventLoopUtilization(windowStart);
  if (active + idle >= WINDOW_MS) {
    const isPouring = (1000 * stored.commits) / (active + idle) > BURST.commitsPerSecond;
    if (!isPouring) burstUntil = 0;
    else if (utilization > BURST.busyShare) burstUntil = performance.now() + LULL_MS;
    windowStart = performance.eventLoopUtilization();
    stored.commits = 0;
  }
  return performance.now() < burstUntil;
}
