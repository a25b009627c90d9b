import { db } from "@/lib/db/client";

/** Also how long a killed process holds up a destination. */
export const LEASE_SECONDS = 10;

export const IS_FREE = `NOT paused AND deleted_at IS NULL AND (lease_until IS NULL OR lease_until < now())`;

export async function takeLease(destinationId: number, holder: string): Promise<boolean> {
  const taken = await db().$executeRawUnsafe(
    `UPDATE destinations SET lease_holder = $2::uuid, lease_until = now() + interval '${LEASE_SECONDS} seconds'
     WHERE id = $1 AND ${IS_FREE}`,
    destinationId,
    holder,
  );
  return taken > 0;
}

export async function releaseLease(destinationId: number, holder: string): Promise<void> {
  await db().destination.updateMany({
    where: { id: destinationId, leaseHolder: holder },
    data: { leaseHolder: null, leaseUntil: null },
  });
}
