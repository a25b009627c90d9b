import { singleFlight } from "@/lib/common/single-flight";
import { ingestDb } from "@/lib/db/client";
import { requireDiskSpace } from "@/lib/db/disk";
import { defineRoutine } from "@/lib/db/routine";
import { allSources } from "@/lib/sources/cache";
import { queues } from "./queues";
import { storeArrivals } from "./store";

export const LIVE = { status: 200, body: { status: "ok" } };
const NOT_READY = {
  status: 503,
  body: { error: { code: "unavailable", message: "Webhooks cannot be stored now." } },
};

/** These rows do not fit the memory allowed, so the server writes them to a temporary file, beside its tables. */
const writeToDisk = defineRoutine({
  name: "write_to_disk",
  parameters: "kilobytes int",
  returns: "written boolean",
  body: `
    SET LOCAL work_mem = '64kB';
    PERFORM count(*) FROM unnest(array_fill(repeat('x', 1024), ARRAY[kilobytes]));`,
});

/** An empty batch fails as a real one would on a database that is down, locked or read-only, but takes no space. */
export const readiness = singleFlight(async () => {
  if (queues.arrivals.isRefusing) return NOT_READY;
  try {
    requireDiskSpace();
    await allSources();
    await storeArrivals([], ingestDb());
    await writeToDisk(ingestDb(), 256);
    return LIVE;
  } catch {
    return NOT_READY;
  }
});
