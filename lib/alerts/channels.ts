import { noteSettings, noteTargetName } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import type { Page } from "@/lib/common/schemas";
import { db, type Prisma } from "@/lib/db/client";
import { encrypt } from "@/lib/db/encryption";
import { newestFirst, toPage } from "@/lib/db/paging";
import { checkUrl } from "@/lib/forwarding/endpoint";
import type { Answer } from "@/lib/forwarding/schemas";
import { sendMessage } from "./message";
import type { Channel, NewChannel } from "./schemas";

const WITH_COUNT = { _count: { select: { messages: true } } } as const;
const noSuchChannel = () => new AppError("not_found", "There is no such alert channel.");

function channelView(row: Prisma.AlertChannelGetPayload<{ include: typeof WITH_COUNT }>): Channel {
  const { id, name, origin, lastError } = row;
  const format = row.format as Channel["format"];
  return {
    id,
    name,
    format,
    origin,
    lastError,
    waiting: row._count.messages,
    createdAt: row.createdAt.toISOString(),
  };
}

export async function listChannels(query: { limit: number; cursor?: string }): Promise<Page<Channel>> {
  const rows = await db().alertChannel.findMany({ ...newestFirst(query, {}), include: WITH_COUNT });
  return toPage(rows.map(channelView), query.limit, ({ id }) => id);
}

/** It is told of the alerts that are open, so that it never hears only that one has cleared. */
export async function createChannel({ name, url: text, format }: NewChannel): Promise<Channel> {
  const url = checkUrl(text);
  const open = await db().alert.findMany({ where: { announced: true } });
  const row = await db().alertChannel.create({
    data: {
      name,
      format: format ?? (url.hostname.endsWith(".slack.com") ? "slack" : "json"),
      urlEncrypted: encrypt(url.href),
      origin: url.origin,
      messages: { create: open.map(({ id }) => ({ alertId: id, phase: "started" })) },
    },
    include: WITH_COUNT,
  });
  noteSettings(null, { format: row.format, origin: row.origin });
  return channelView(row);
}

async function requireChannel(id: number) {
  const channel = await db().alertChannel.findUnique({ where: { id } });
  if (!channel) throw noSuchChannel();
  noteTargetName(channel.name);
  return channel;
}

export async function deleteChannel(id: number): Promise<void> {
  const { format, origin } = await requireChannel(id);
  if ((await db().alertChannel.deleteMany({ where: { id } })).count === 0) throw noSuchChannel();
  noteSettings({ format, origin }, null);
}

export async function testChannel(id: number): Promise<Answer> {
  const channel = await requireChannel(id);
  const { status, durationMs, error, reply } = await sendMessage(channel, "test", {
    id: 0,
    kind: "test",
    title: "Landfall can reach this channel",
    detail: "Alerts will come here when they start and when they clear.",
    path: "/settings/alerts",
    startedAt: new Date(),
    clearedAt: null,
  });
  await db().alertChannel.updateMany({ where: { id }, data: { lastError: error } });
  return { status, durationMs, error, reply };
}
