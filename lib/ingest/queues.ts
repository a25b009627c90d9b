import { processWide } from "@/lib/common/process-wide";
import type { Verdict } from "@/lib/common/words";
import { ingestDb } from "@/lib/db/client";
import { requireDiskSpace } from "@/lib/db/disk";
import { type Arrival, arrivalBytes, batchGate } from "./arrival";
import { deliveryBytes } from "./delivery";
import { GroupCommit } from "./group-commit";
import { MAX_BODY_BYTES, STORE_DEADLINE_MS } from "./limits";
import { storeArrivals } from "./store";
import { type Rejection, storeRejections } from "./store-rejections";

/** Two queues, so that rejected requests can never take an authentic one's place. */
export const queues = processWide("ingest-queues", () => ({
  arrivals: new GroupCommit<Arrival, Verdict>({
    write(arrivals) {
      requireDiskSpace();
      return storeArrivals(arrivals, ingestDb());
    },
    bytesOf: arrivalBytes,
    gate: batchGate,
    maxQueuedBytes: 12 * MAX_BODY_BYTES,
    deadlineMs: STORE_DEADLINE_MS,
  }),
  rejections: new GroupCommit<Rejection, undefined>({
    write(rejections) {
      requireDiskSpace();
      return storeRejections(rejections).then(() => []);
    },
    bytesOf: (rejection) => deliveryBytes(rejection.delivery),
    maxQueuedBytes: 3 * MAX_BODY_BYTES,
    deadlineMs: STORE_DEADLINE_MS,
  }),
}));

/** Resolves when everything queued has been written or given up on. */
export async function flushIngest(): Promise<void> {
  await Promise.all([queues.arrivals.flush(), queues.rejections.flush()]);
}
