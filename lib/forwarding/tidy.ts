import { stopSignal } from "@/lib/background/stop";
import { db, Prisma } from "@/lib/db/client";
import { GIVE_UP_AFTER } from "./policy";

export const BATCH_ROWS = 2000;

async function inBatches(step: () => Promise<number>): Promise<void> {
  while (!stopSignal().aborted && (await step()) === BATCH_ROWS);
}

/** Behind a destination that is only being probed, most forwards never get the attempt that would end them. */
export async function giveUpOnUntried(): Promise<void> {
  const longAgo = Prisma.raw(`now() - ${GIVE_UP_AFTER}`);
  const hopeless = await db().$queryRaw<{ id: number }[]>`
    SELECT id FROM destinations WHERE NOT paused AND probe_at IS NOT NULL AND failing_since < ${longAgo}`;
  for (const { id } of hopeless) {
    await inBatches(
      () => db().$executeRaw`
        UPDATE forwards SET state = 'dead' WHERE destination_id = ${id} AND id = ANY (ARRAY(
          SELECT id FROM forwards
          WHERE destination_id = ${id} AND state = 'pending' AND queued_at < ${longAgo}
          LIMIT ${BATCH_ROWS} FOR UPDATE SKIP LOCKED))`,
    );
  }
}

export function removeSomeForwards(destinationId: number): Promise<number> {
  return db().$executeRaw`
    DELETE FROM forwards WHERE destination_id = ${destinationId} AND id = ANY (ARRAY(
      SELECT id FROM forwards WHERE destination_id = ${destinationId}
      ORDER BY id DESC LIMIT ${BATCH_ROWS} FOR UPDATE SKIP LOCKED))`;
}

export async function removeDeletedDestinations(): Promise<void> {
  const deleted = await db().destination.findMany({
    where: { deletedAt: { not: null } },
    select: { id: true },
  });
  for (const { id } of deleted) {
    await inBatches(() => removeSomeForwards(id));
    // A commit that began before the deletion may still add a forward, so the row waits for it.
    await db().$executeRaw`
      DELETE FROM destinations WHERE id = ${id} AND deleted_at < now() - interval '5 minutes'
        AND NOT EXISTS (SELECT FROM forwards WHERE destination_id = ${id})`;
  }
}
