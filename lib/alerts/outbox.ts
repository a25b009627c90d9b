import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";
import { backoffSeconds } from "@/lib/forwarding/policy";
import { DAY_MS } from "./finding";
import { type Phase, sendMessage } from "./message";

const GIVE_UP_AFTER_MS = 3 * DAY_MS;

async function send(id: number): Promise<void> {
  const message = await db().alertMessage.findUnique({
    where: { id },
    include: { alert: true, channel: true },
  });
  if (!message) return;
  const { alert, channel, phase, attempts, createdAt } = message;
  // Its condition may have come back since it first cleared; the message is queued when that has stopped.
  const subject = { ...alert, clearedAt: createdAt };
  const { error, retryAfterSeconds } = await sendMessage(channel, phase as Phase, subject);
  if (error && Date.now() - createdAt.getTime() < GIVE_UP_AFTER_MS) {
    const wait = Math.max(backoffSeconds(attempts), retryAfterSeconds);
    await db()
      .$executeRaw`UPDATE alert_messages SET due_at = now() + ${wait}::float8 * interval '1 second' WHERE id = ${id}`;
  } else {
    if (error)
      log().warn({ channel: channel.id, alert: alert.id, cause: error }, "Gave up on an alert message");
    await db().alertMessage.deleteMany({ where: { id } });
  }
  await db().alertChannel.updateMany({ where: { id: channel.id }, data: { lastError: error } });
}

/** Moving the due time past the request's time limit is the lease. An alert's start goes before its end. */
export async function sendDueMessages(): Promise<void> {
  const claimed = await db().$queryRaw<{ id: number }[]>`
    UPDATE alert_messages SET due_at = now() + interval '30 seconds', attempts = attempts + 1
    WHERE id = ANY (ARRAY(
      SELECT id FROM alert_messages AS message
      WHERE due_at <= now() AND NOT EXISTS (
        SELECT FROM alert_messages AS earlier
        WHERE (earlier.alert_id, earlier.channel_id) = (message.alert_id, message.channel_id) AND earlier.id < message.id)
      ORDER BY due_at LIMIT 50 FOR UPDATE SKIP LOCKED))
    RETURNING id`;
  await Promise.all(claimed.map(({ id }) => send(id)));
}
