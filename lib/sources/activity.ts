import { db, Prisma } from "@/lib/db/client";
import { deliveriesInOrder } from "@/lib/db/deliveries-in-order";

interface Activity {
  createdAt: Date;
  /** Of a verified webhook that was no test. */
  lastDeliveryAt: Date | null;
  rejected: number;
}

/** Undefined if the source has just been deleted. */
export async function activityOf(sourceId: number): Promise<Activity | undefined> {
  const authentic = deliveriesInOrder({
    sourceId,
    verdict: Prisma.sql`authentic.verdict`,
    where: Prisma.sql`NOT test`,
    first: "newest",
  });
  const [activity] = await db().$queryRaw<Activity[]>`
    SELECT created_at AS "createdAt",
      (SELECT max(latest.received_at)
       FROM unnest(ARRAY['accepted', 'duplicate', 'unrecognized']) AS authentic (verdict), LATERAL (
         SELECT received_at ${authentic} LIMIT 1) AS latest) AS "lastDeliveryAt",
      (SELECT coalesce(sum(count), 0)::int FROM rejection_groups WHERE source_id = sources.id) AS rejected
    FROM sources WHERE id = ${sourceId}`;
  return activity;
}
