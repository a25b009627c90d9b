import { performance } from "node:perf_hooks";
import { msSinceQueued } from "./wake";

const WINDOW_MS = 100;
const BUSY_SHARE = 0.8;

let lately = { start: performance.eventLoopUtilization(), wasBusy: false };

/**
 * Whether webhooks are arriving while this process has little time to spare. Sending then gives way: a
 * forward can wait in its table, but a provider waits only seconds for its answer.
 */
export function isCrowded(): boolean {
  const { active, idle, utilization } = performance.eventLoopUtilization(lately.start);
  if (active + idle >= WINDOW_MS) {
    lately = { start: performance.eventLoopUtilization(), wasBusy: utilization > BUSY_SHARE };
  }
  return lately.wasBusy && msSinceQueued() < WINDOW_MS;
}
