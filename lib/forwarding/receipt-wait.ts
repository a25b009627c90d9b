import { db, Prisma, type Queryable } from "@/lib/db/client";
import type { Source } from "@/lib/sources/source";
import type { Work } from "@/lib/work/work";
import { restartForwards } from "./resend";
import type { StoredEvent } from "./stored-event";
import { wakeSenders } from "./wake";

const MAX_WAIT_MS = 45_000;

/** Whether polling may still fetch the result that the provider left out. */
export function awaitsReceipt(event: StoredEvent, source: Source, waitedMs: number): boolean {
  return (
    Boolean(event.overflow && !event.superseded && !event.notice && source.apiKey) && waitedMs < MAX_WAIT_MS
  );
}

/**
 * If the receipt never comes, they fall due by themselves and go marked as overflows. The wait starts when
 * a sender first sees them, since nothing fetched the receipt while no worker ran.
 */
export async function waitForReceipt(destinationId: number, forwardIds: number[]): Promise<void> {
  await db().$executeRaw`
    UPDATE forwards SET not_before = coalesce(not_before, now()),
      due_at = coalesce(not_before, now()) + ${MAX_WAIT_MS} * interval '1 millisecond'
    WHERE destination_id = ${destinationId} AND id = ANY (${forwardIds}::bigint[]) AND resends = 0 AND state = 'pending'`;
}

export const endingReceiptWaits: Work = {
  name: "receipt waits",
  everyMs: 1000,
  async dueKeys() {
    const waiting = await db().$queryRaw<unknown[]>`
      SELECT id FROM forwards WHERE state = 'pending' AND not_before IS NOT NULL ORDER BY not_before LIMIT 1`;
    return waiting.map(() => "all");
  },
  async run() {
    const ended = await db().$executeRaw`
      UPDATE forwards SET not_before = NULL, due_at = least(due_at, now()) WHERE ctid = ANY (ARRAY(
        SELECT ctid FROM forwards AS waiting
        WHERE state = 'pending' AND not_before IS NOT NULL
          AND NOT (SELECT overflow FROM jobs WHERE (source_id, job_id) = (waiting.source_id, waiting.job_id))
        ORDER BY not_before FOR UPDATE SKIP LOCKED))`;
    if (ended > 0) wakeSenders();
  },
};

/**
 * Runs `storeReceipt`, and resends the event's forwards that have gone, or may be on their way, without it.
 * The two commit together: once the receipt is stored, nothing shows which forwards lacked it. A destination that
 * takes `job.updated` gets the receipt that way instead.
 */
export async function resendWithReceipt<Stored>(
  sourceId: number,
  jobId: string,
  eventKey: string,
  storeReceipt: (client: Queryable) => Promise<Stored>,
): Promise<Stored> {
  const stored = await db().$transaction(async (client) => {
    // In the order in which every resend locks destinations.
    const sentWithout = await client.$queryRaw<{ destinationId: number; id: bigint }[]>`
      SELECT destination_id AS "destinationId", id FROM forwards JOIN jobs AS job USING (source_id, job_id)
      WHERE source_id = ${sourceId} AND job_id = ${jobId} AND forwards.event_key = ${eventKey} AND job.overflow
        AND (state = 'delivered' OR (state <> 'dead' AND not_before IS NOT NULL AND due_at <= now()))
        AND (SELECT deleted_at IS NULL AND NOT takes_forward(source_ids, outcomes, events, source_id, outcome, 'job.updated')
          FROM destinations WHERE id = destination_id)
      ORDER BY destination_id`;
    for (const { destinationId, id } of sentWithout) {
      await restartForwards(client, destinationId, Prisma.sql`id = ${id}::bigint`);
    }
    return storeReceipt(client);
  });
  wakeSenders();
  return stored;
}
