import { formatBytes } from "@/lib/common/format-bytes";
import { settings } from "@/lib/common/settings";
import type { Store } from "./store";

/** Why the store cannot take this many more bytes, or null if it can. The rest of its disk is for Postgres. */
export function lackOfRoom(store: Store, comingBytes = 0): string | null {
  if (!store.space) return null;
  const { free, total } = store.space();
  const { bytes, share } = settings().minFree;
  const reserve = Math.max(bytes, share * total);
  if (free - comingBytes >= reserve) return null;
  return `The store's disk has ${formatBytes(free)} free, and copying must leave ${formatBytes(reserve)} free. Free some space, or lower LANDFALL_FILES_MIN_FREE.`;
}
