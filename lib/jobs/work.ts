import type { BackgroundWork } from "@/lib/background/work";
import { db } from "@/lib/db/client";
import { foldChanges } from "./summaries/fold";

/** Left alone, this would fall to whichever webhook filled the index's pending list, and stall its whole batch. */
async function mergeSearchIndex(): Promise<void> {
  await db()
    .$queryRaw`SELECT gin_clean_pending_list('jobs_search_idx'), gin_clean_pending_list('jobs_metadata_idx')`;
}

export const historyWork: BackgroundWork = {
  tasks: {},
  sweeps: [
    { name: "job-summaries", everyMs: 2_000, run: foldChanges },
    { name: "search-index", everyMs: 2_000, run: mergeSearchIndex },
  ],
};
