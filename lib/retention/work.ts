import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/db/client";
import type { Work } from "@/lib/work/work";
import { finishErasures } from "./erase";
import { pruneToEnd } from "./prune";

const MAX_REST_MS = 1_000;

export const pruning: Work = {
  name: "pruning",
  everyMs: 30_000,
  // Resting as long as each batch took leaves at least half of the database's time to webhooks.
  run: (claim) => pruneToEnd((tookMs) => sleep(Math.min(tookMs, MAX_REST_MS)), claim),
};

export const erasing: Work = {
  name: "erasures",
  everyMs: 5_000,
  dueKeys: async () => ((await db().retentionHold.count({ where: { erase: true }, take: 1 })) ? ["all"] : []),
  run: finishErasures,
};
