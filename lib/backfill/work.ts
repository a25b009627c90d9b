import { setTimeout as sleep } from "node:timers/promises";
import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";
import { isUnderPressure } from "@/lib/work/pressure";
import type { Work } from "@/lib/work/work";
import { nextBatch } from "./batch";
import { fillIn } from "./fill";

const LONGEST_REST_MS = 1_000;

/** Takes the walk one batch further, and tells whether any of it is left. */
export async function fillInNextBatch(): Promise<boolean> {
  const position = await db().factBackfill.findFirst();
  if (!position) return false;
  const jobs = await nextBatch(position);
  const last = jobs.at(-1);
  if (!last) {
    await db().factBackfill.deleteMany();
    log().info("The earlier jobs now have their prompts, times and error categories");
    return false;
  }
  if (await fillIn(jobs)) {
    await db().factBackfill.updateMany({
      where: position,
      data: { beforeTime: last.createdAt, beforeSeq: last.seq },
    });
  }
  return true;
}

/** Reads the kept bodies of the jobs stored before the upgrade, once, for the facts that were not stored then. */
export const backfillingFacts: Work = {
  name: "facts of earlier jobs",
  everyMs: 15_000,
  dueKeys: async () => ((await db().factBackfill.count()) ? ["all"] : []),

  async run(claim) {
    while (claim.carryOn) {
      const startedAt = performance.now();
      if (!(await fillInNextBatch())) return;
      // Resting as long as the batch took leaves at least half of the time to webhooks, and in a burst most of it.
      const tookMs = performance.now() - startedAt;
      await sleep(isUnderPressure() ? LONGEST_REST_MS : Math.min(tookMs, LONGEST_REST_MS));
    }
  },
};
