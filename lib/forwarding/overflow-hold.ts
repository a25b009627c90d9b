import { db, Prisma } from "@/lib/db/client";
import { restartForwards } from "./resend";
import { wakeSenders } from "./wake";

export {
  awaitsReceipt,
  endingReceiptWaits as releasingHeld,
  waitForReceipt as holdForReceipt,
} from "./receipt-wait";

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
