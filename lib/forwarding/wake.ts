import { performance } from "node:perf_hooks";
import { processWide } from "@/lib/common/process-wide";
import { wake } from "@/lib/work/wake";

export const FORWARDS = "forwards";

const WINDOW_MS = 100;
const BUSY_SHARE = 0.8;

const queued = processWide("forwards-queued", () => ({ at: 0 }));
let lately = { start: performance.eventLoopUtilization(), wasBusy: false };

/** Call after committing forwards. It is kept out of the commit, where a notification would make instances take turns. */
export function wakeSenders(): void {
  queued.at = performance.now();
  wake(FORWARDS);
}

/**
 * Whether forwards are being queued while this process has little time to spare. Sending then gives way: a
 * forward can wait in its table, but a provider waits only seconds for its answer.
 */
export function isUnderPressure(): boolean {
  const { active, idle, utilization } = performance.eventLoopUtilization(lately.start);
  if (active + idle >= WINDOW_MS) {
    lately = { start: performance.eventLoopUtilization(), wasBusy: utilization > BUSY_SHARE };
  }
  return lately.wasBusy && performance.now() - queued.at < WINDOW_MS;
}
