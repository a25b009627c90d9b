import { COPIES } from "@/lib/files/queue";
import { removeFromStore } from "@/lib/files/remove";
import { seenStore } from "@/lib/files/store";
import { doubtStore, storeFailure } from "@/lib/files/watch-store";
import { apiAccess } from "@/lib/polling/api-access";
import { pollAgainSoon } from "@/lib/polling/schedule";
import { requireSourceById } from "@/lib/sources/cache";
import { complain } from "@/lib/work/complain";
import { drain } from "@/lib/work/drain";
import type { Work } from "@/lib/work/work";
import { copy } from "./copy";
import { type DueFile, dueFiles, dueSources, fits } from "./due";
import { CopyFailure, wantsFreshLink } from "./policy";
import { type Done, recordFiles } from "./record";

async function copyOrRemove(file: DueFile, lost: AbortSignal): Promise<Done> {
  const store = seenStore();
  if (!store) return new CopyFailure("postponed", "The store could not be reached.");
  let done: Done = "removed";
  try {
    if (file.isRemoved) await removeFromStore(store, file.key);
    else done = await copy(store, file, lost);
  } catch (error) {
    // Whoever has taken over clears this write away, which says nothing of the store.
    if (!lost.aborted) await doubtStore();
    return new CopyFailure("postponed", storeFailure(store, error));
  }
  if (done instanceof CopyFailure && wantsFreshLink(file, done) && apiAccess(file.source)) {
    await pollAgainSoon(file.source.id, file.jobId);
  }
  return done;
}

const draining = drain({
  name: COPIES,
  everyMs: 1000,
  dueKeys: dueSources,
  due: dueFiles,
  fits,
  handle: copyOrRemove,
  settle: recordFiles,
});

export const copying: Work = {
  ...draining,
  async run(claim) {
    const { slug } = await requireSourceById(Number(claim.key));
    const store = seenStore();
    if (!store || !claim.carryOn) return;
    // Whoever has the source is alone in copying its files, so any other write was left by a killed process.
    await store.clearUnfinished(slug).catch((error) => complain("clearing unfinished files", error));
    await draining.run(claim);
  },
};
