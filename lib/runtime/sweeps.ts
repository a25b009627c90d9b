import { setTimeout as sleep } from "node:timers/promises";
import type { Sweep } from "@/lib/background/work";
import { log } from "@/lib/common/log";

const REPEAT_COMPLAINT_MS = 60_000;

/** Runs a sweep now and then again after each pause, so that runs never overlap, until `signal` aborts. */
export async function keepSweeping(sweep: Sweep, signal: AbortSignal) {
  let complainedAt: number | undefined;
  while (!signal.aborted) {
    try {
      await sweep.run();
      if (complainedAt) log().info({ sweep: sweep.name }, "Sweep works again");
      complainedAt = undefined;
    } catch (error) {
      if (!signal.aborted && Date.now() - (complainedAt ?? 0) > REPEAT_COMPLAINT_MS) {
        log().error({ sweep: sweep.name, err: error }, "Sweep failed, and will keep trying");
        complainedAt = Date.now();
      }
    }
    await sleep(sweep.everyMs, undefined, { signal }).catch(() => {});
  }
}

/** Keeps one sweep going outside the worker, and returns the way to stop it. */
export function startSweep(sweep: Sweep): () => Promise<void> {
  const stopping = new AbortController();
  const running = keepSweeping(sweep, stopping.signal);
  return () => {
    stopping.abort();
    return running;
  };
}
