import { performance } from "node:perf_hooks";
import { processWide } from "@/lib/common/process-wide";

const WINDOW_MS = 100;
const BURST = { busyShare: 0.8, commitsPerSecond: 20 };

const stored = processWide("ingest-commits", () => ({ commits: 0 }));
let lately = { start: performance.eventLoopUtilization(), wasBurst: false };

export function noteIngestCommit(): void {
  stored.commits += 1;
}

/**
 * Whether webhooks are pouring in while this process has little time to spare. Background work then gives way:
 * it can wait in its table, but a provider waits only seconds for its answer.
 */
export function isUnderPressure(): boolean {
  const { active, idle, utilization } = performance.eventLoopUtilization(lately.start);
  if (active + idle >= WINDOW_MS) {
    const commitsPerSecond = (1000 * stored.commits) / (active + idle);
    const wasBurst = utilization > BURST.busyShare && commitsPerSecond > BURST.commitsPerSecond;
    lately = { start: performance.eventLoopUtilization(), wasBurst };
    stored.commits = 0;
  }
  return lately.wasBurst;
}
