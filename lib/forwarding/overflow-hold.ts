import { db, Prisma } from "@/lib/db/client";
import type { Source } from "@/lib/sources/source";
import type { Work } from "@/lib/work/work";
import { restartForwards } from "./resend";
import type { StoredEvent } from "./stored-event";
import { wakeSenders } from "./wake";

const HOLD_MS = 45_000;

/** Whether polling may still fetch the result that the provider left out. */
export function awaitsReceipt(event: StoredEvent, source: Source, waitedMs: number): boolean {
  return Boolean(event.overflow && !event.superseded && source.apiKey) && waitedMs < HOLD_MS;
}

/**
 * If the receipt never comes, they fall due by themselves and go marked as overflows. The wait starts when
 * a sender first sees them, since nothing fetched the receipt while no worker ran.
 */
export async function holdForReceipt(destinationId: number, forwardIds: number[]): Promise<void> {
  await db().$executeRaw`
    UPDATE forwards SET not_before = coalesce(not_before, now()),
      due_at = coalesce(not_before, now()) + ${HOLD_MS} * interval '1 millisecond'
    WHERE destination_id = ${destinationId} AND id = ANY (${forwardIds}::bigint[]) AND resends = 0 AND state = 'pending'`;
}

export const releasingHeld: Work = {
  name: "held forwards",
  everyMs: 1000,
  async dueKeys() {
    const held = await db().$queryRaw<unknown[]>`
      SELECT id FROM forwards WHERE state = 'pending' AND not_before IS NOT NULL ORDER BY not_before LIMIT 1`;
    return held.map(() => "all");
  },
  async run() {
    const released = await db().$executeRaw`
      UPDATE forwards SET not_before = NULL, due_at = least(due_at, now()) WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM forwards AS held
        WHERE state = 'pending' AND not_before IS NOT NULL
          AND NOT (SELECT overflow FROM jobs WHERE (source_id, job_id) = (held.source_id, held.job_id))
        ORDER BY not_before FOR UPDATE SKIP LOCKED))`;
    if (released > 0) wakeSenders();
  },
};

interface ForwardKey {
  destinationId: number;
  id: bigint;
}

/** The forwards of a job that is still an overflow which have gone, or may be on their way, without its receipt. */
export function sentWithoutReceipt(sourceId: number, jobId: string, eventKey: string): Promise<ForwardKey[]> {
  return db().$queryRaw`
    SELECT destination_id AS "destinationId", id FROM forwards
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND event_key = ${eventKey}
      AND (state = 'delivered' OR (state <> 'dead' AND not_before IS NOT NULL AND due_at <= now()))
      AND (SELECT overflow FROM jobs WHERE source_id = ${sourceId} AND job_id = ${jobId})
      AND (SELECT deleted_at IS NULL FROM destinations WHERE id = destination_id)`;
}

export async function resendWithReceipt(forwards: ForwardKey[]): Promise<void> {
  for (const { destinationId, id } of forwards) {
    await db().$transaction((client) =>
      restartForwards(client, destinationId, Prisma.sql`id = ${id}::bigint`),
    );
  }
  if (forwards.length > 0) wakeSenders();
}
