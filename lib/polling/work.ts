import { setTimeout as sleep } from "node:timers/promises";
import type { BackgroundWork } from "@/lib/background/work";
import { forgetArrivedFinds } from "./missed/finds";
import { continueSearches, searchLanes } from "./missed/walk";
import { pollLanes, startDuePolls } from "./poller";

/** A call that takes longer is left behind, and made again when its lease runs out. */
const STOP_WAITS_MS = 2_000;

export const pollingWork: BackgroundWork = {
  tasks: {},
  sweeps: [
    { name: "polls", everyMs: 1_000, run: startDuePolls },
    { name: "missed-searches", everyMs: 2_000, run: continueSearches },
    { name: "missed-jobs", everyMs: 10_000, run: forgetArrivedFinds },
  ],
  async onStop() {
    const idle = Promise.all([pollLanes.idle(), searchLanes.idle()]);
    await Promise.race([idle, sleep(STOP_WAITS_MS, undefined, { ref: false })]);
  },
};
