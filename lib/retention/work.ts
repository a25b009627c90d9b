import { setTimeout as sleep } from "node:timers/promises";
import type { BackgroundWork } from "@/lib/background/work";
import { finishErasures } from "./erase";
import { pruneToEnd } from "./prune";

const MAX_REST_MS = 1_000;

export const retentionWork: BackgroundWork = {
  tasks: {},
  sweeps: [
    // Resting as long as each batch took leaves at least half of the database's time to webhooks.
    {
      name: "pruning",
      everyMs: 30_000,
      run: () => pruneToEnd((tookMs) => sleep(Math.min(tookMs, MAX_REST_MS))),
    },
    { name: "erasures", everyMs: 5_000, run: finishErasures },
  ],
};
