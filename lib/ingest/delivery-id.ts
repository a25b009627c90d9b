import { randomFillSync } from "node:crypto";
import { v7 } from "uuid";

const RANDOM_BYTES = 16;
/** Asking the system for randomness once for each id costs more than making the id. */
const randomPool = Buffer.alloc(RANDOM_BYTES * 256);
let issued = 0;

/** Ids sort by `receivedAt`, and within a millisecond by the order in which they were made. */
export function newDeliveryId(receivedAt: Date): string {
  const offset = (issued * RANDOM_BYTES) % randomPool.length;
  if (offset === 0) randomFillSync(randomPool);
  issued = (issued + 1) % 2 ** 31;
  return v7({
    msecs: receivedAt.getTime(),
    seq: issued,
    random: randomPool.subarray(offset, offset + RANDOM_BYTES),
  });
}

/** Deliveries received at or after `time` have an id at or above this one. */
export function firstDeliveryIdAt(time: Date): string {
  return v7({ msecs: Math.max(time.getTime(), 0), seq: 0, random: new Uint8Array(RANDOM_BYTES) });
}
