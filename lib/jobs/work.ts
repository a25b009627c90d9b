import { db } from "@/lib/db/client";
import type { Work } from "@/lib/work/work";
import { foldChanges } from "./summaries/fold";

export const summarizing: Work = {
  name: "summaries",
  everyMs: 2_000,
  async dueKeys() {
    const changes = await db().$queryRaw<unknown[]>`SELECT id FROM job_changes ORDER BY id LIMIT 1`;
    return changes.map(() => "all");
  },
  async run(claim) {
    // Left alone, this would fall to whichever webhook filled an index's pending list, and stall its whole batch.
    await db()
      .$queryRaw`SELECT gin_clean_pending_list('jobs_search_idx'), gin_clean_pending_list('jobs_metadata_idx')`;
    await foldChanges(claim);
  },
};
