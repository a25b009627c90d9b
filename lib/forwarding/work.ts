import { stopSignal } from "@/lib/background/stop";
import type { BackgroundWork } from "@/lib/background/work";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { Drain } from "./drain";
import { releaseHeld } from "./overflow-hold";
import { giveUpOnUntried, removeDeletedDestinations } from "./tidy";
import { DRAIN_TASK, drains, wakeDueDestinations, wakeSenders } from "./wake";

/**
 * The task returns as soon as its drain has started. Were it to wait, a few slow destinations would fill
 * the worker's pool and hold up all other work.
 */
function startDrain(payload: unknown): void {
  const { id } = payload as { id: number };
  if (drains.has(id) || stopSignal().aborted) return;
  const drain = new Drain(id, stopSignal());
  const ended = drain
    .run()
    .finally(() => drains.delete(id))
    // A forward that was queued while the lease was being given up has woken nobody.
    .then(wakeSenders, (error) =>
      log().warn({ destination: id, cause: errorMessage(error) }, "Forwarding broke off"),
    );
  drains.set(id, { nudge: () => drain.nudge(), ended });
}

export const forwardingWork: BackgroundWork = {
  tasks: { [DRAIN_TASK]: startDrain },
  sweeps: [
    { name: "held forwards", everyMs: 500, run: releaseHeld },
    { name: "due forwards", everyMs: 500, run: wakeDueDestinations },
    { name: "untried forwards", everyMs: 60_000, run: giveUpOnUntried },
    { name: "deleted destinations", everyMs: 5_000, run: removeDeletedDestinations },
  ],
  async onStop() {
    await Promise.all([...drains.values()].map((drain) => drain.ended));
  },
};
