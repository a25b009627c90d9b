import type { Sweep } from "@/lib/background/work";
import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { apiAccess } from "../api-access";

/** A shorter silence is a restart, which the providers' own retries cover. */
const GAP_MS = 60_000;

/**
 * Notes that Landfall can receive webhooks. If no instance has done so for a while, whether it was stopped, asleep or cut
 * off from its database, one of them starts a search of that time for every source that can be searched.
 */
async function beat(): Promise<void> {
  const searchable = (await allSources()).filter((source) => apiAccess(source)?.api.listJobs);
  await db().$transaction(async (client) => {
    const [last] = await client.$queryRaw<{ from: Date; to: Date }[]>`
      SELECT beat_at AS "from", now() AS "to" FROM heartbeat FOR UPDATE`;
    await client.$executeRaw`
      INSERT INTO heartbeat (beat_at) VALUES (now()) ON CONFLICT (id) DO UPDATE SET beat_at = now()`;
    if (!last || last.to.getTime() - last.from.getTime() < GAP_MS || searchable.length === 0) return;

    // The margin is for the provider's clock, and for webhooks that were on their way.
    const from = new Date(last.from.getTime() - GAP_MS);
    await client.missedSearch.createMany({
      data: searchable.map((source) => ({ sourceId: source.id, from, to: last.to, automatic: true })),
    });
    log().info({ since: last.from }, "Landfall was down, and is looking for jobs that finished meanwhile");
  });
}

/** For instances that receive webhooks, since these are lost while only workers are up. */
export const heartbeat: Sweep = { name: "heartbeat", everyMs: 10_000, run: beat };
