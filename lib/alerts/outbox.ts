import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";
import { forwardAfter } from "@/lib/forwarding/policy";
import { drain } from "@/lib/work/drain";
import { type Phase, sendMessage } from "./message";

const CONCURRENCY = 10;

/** An alert's start goes before its end. */
const dueMessages = () => db().$queryRaw<{ id: number; channelId: number }[]>`
  SELECT id, channel_id AS "channelId" FROM alert_messages AS message
  WHERE due_at <= now()::timestamptz(3) AND NOT EXISTS (
    SELECT FROM alert_messages AS earlier
    WHERE (earlier.alert_id, earlier.channel_id) = (message.alert_id, message.channel_id) AND earlier.id < message.id)`;

const readMessages = (channelId: number, ids: number[], take: number) =>
  db().alertMessage.findMany({
    where: { channelId, id: { in: ids } },
    include: { alert: true, channel: true },
    orderBy: { id: "asc" },
    take,
  });

export const sendingAlerts = drain({
  name: "alert messages",
  everyMs: 2_000,
  dueKeys: async () => [...new Set((await dueMessages()).map(({ channelId }) => channelId))],

  async due(channelId, taken: Awaited<ReturnType<typeof readMessages>>, limit) {
    const ids = (await dueMessages())
      .map(({ id }) => id)
      .filter((id) => !taken.some((each) => each.id === id));
    return { items: await readMessages(channelId, ids, limit), concurrency: CONCURRENCY };
  },

  // Its condition may have come back since it first cleared; the message is queued when that has stopped.
  handle: ({ channel, phase, alert, createdAt }, lost) =>
    sendMessage(channel, phase as Phase, { ...alert, clearedAt: createdAt }, lost),

  async settle(client, channelId, handled) {
    for (const { item, result } of handled) {
      const { id, alertId, attempts, createdAt } = item;
      const next = forwardAfter({ failures: attempts, failingSince: createdAt }, result, new Date());
      if (next.state === "retrying") {
        await client.alertMessage.updateMany({
          where: { id },
          data: { attempts: next.failures, dueAt: next.dueAt },
        });
        continue;
      }
      if (next.state === "dead")
        log().warn(
          { channel: channelId, alert: alertId, cause: result.error },
          "Gave up on an alert message",
        );
      await client.alertMessage.deleteMany({ where: { id } });
    }
    const lastError = handled.at(-1)?.result.error;
    await client.alertChannel.updateMany({ where: { id: channelId }, data: { lastError } });
  },
});
