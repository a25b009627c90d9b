import { db } from "@/lib/db/client";

interface Activity {
  createdAt: Date;
  /** Of a verified webhook that was no test. */
  lastDeliveryAt: Date | null;
  rejected: number;
}

/** Undefined if the source has just been deleted. */
export async function activityOf(sourceId: number): Promise<Activity | undefined> {
  // With ANY, only the index that starts with the source can give this order. The primary key could
  // otherwise be chosen, and a quiet source would cost a walk over every other source's deliveries.
  const [activity] = await db().$queryRaw<Activity[]>`
    SELECT created_at AS "createdAt",
      (SELECT max(latest.received_at)
       FROM unnest(ARRAY['accepted', 'duplicate', 'unrecognized']) AS authentic (verdict), LATERAL (
         SELECT received_at FROM deliveries
         WHERE source_id = ANY (ARRAY[sources.id]) AND verdict = authentic.verdict AND NOT test
         ORDER BY source_id DESC, id DESC LIMIT 1) AS latest) AS "lastDeliveryAt",
      (SELECT coalesce(sum(count), 0)::int FROM rejection_groups WHERE source_id = sources.id) AS rejected
    FROM sources WHERE id = ${sourceId}`;
  return activity;
}
