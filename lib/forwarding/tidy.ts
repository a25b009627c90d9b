import { db } from "@/lib/db/client";
import type { Work } from "@/lib/work/work";
import { GIVE_UP_AFTER_SECONDS } from "./policy";

export const BATCH_ROWS = 2000;

/** Behind an open circuit breaker, most forwards never get the attempt that would end them. */
export const givingUpOnUntried: Work = {
  name: "untried forwards",
  everyMs: 60_000,
  async dueKeys() {
    const hopeless = await db().$queryRaw<{ id: number }[]>`
      SELECT id FROM destinations WHERE NOT paused AND probe_at IS NOT NULL
        AND failing_since < now() - ${GIVE_UP_AFTER_SECONDS}::int * interval '1 s'`;
    return hopeless.map(({ id }) => id);
  },
  async run(claim) {
    const id = Number(claim.key);
    const giveUpOnSome = () => db().$executeRaw`
      UPDATE forwards SET state = 'dead' WHERE destination_id = ${id} AND id = ANY (ARRAY(
        SELECT id FROM forwards
        WHERE destination_id = ${id} AND state = 'pending'
          AND queued_at < now() - ${GIVE_UP_AFTER_SECONDS}::int * interval '1 s'
          AND (SELECT probe_at IS NOT NULL FROM destinations WHERE id = ${id})
        LIMIT ${BATCH_ROWS} FOR UPDATE SKIP LOCKED))`;
    while (claim.carryOn && (await giveUpOnSome()) === BATCH_ROWS);
  },
};

export function removeSomeForwards(destinationId: number): Promise<number> {
  return db().$executeRaw`
    DELETE FROM forwards WHERE destination_id = ${destinationId} AND id = ANY (ARRAY(
      SELECT id FROM forwards WHERE destination_id = ${destinationId}
      ORDER BY id DESC LIMIT ${BATCH_ROWS} FOR UPDATE SKIP LOCKED))`;
}

export const removingDestinations: Work = {
  name: "deleted destinations",
  everyMs: 5_000,
  async dueKeys() {
    const deleted = await db().$queryRaw<
      { id: number }[]
    >`SELECT id FROM destinations WHERE deleted_at IS NOT NULL`;
    return deleted.map(({ id }) => id);
  },
  async run(claim) {
    const id = Number(claim.key);
    while (claim.carryOn && (await removeSomeForwards(id)) === BATCH_ROWS);
    // A commit that began before the deletion may still add a forward, so the row waits for it.
    await db().$executeRaw`
      DELETE FROM destinations WHERE id = ${id} AND deleted_at < now() - interval '5 minutes'
        AND NOT EXISTS (SELECT FROM forwards WHERE destination_id = ${id})`;
  },
};
