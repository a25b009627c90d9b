import { singleFlight } from "@/lib/common/single-flight";
import { ingestDb } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { storeArrivals } from "./store";

export const LIVE = { status: 200, body: { status: "ok" } };
const NOT_READY = {
  status: 503,
  body: { error: { code: "unavailable", message: "Webhooks cannot be stored now." } },
};

/** Stores an empty batch, which fails as a real one would on a database that is down, locked or read-only. */
export const readiness = singleFlight(async () => {
  try {
    await Promise.all([allSources(), storeArrivals([], ingestDb())]);
    return LIVE;
  } catch {
    return NOT_READY;
  }
});
