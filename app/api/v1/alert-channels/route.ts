import { createChannel, listChannels } from "@/lib/alerts/channels";
import { channelListSchema, channelSchema, newChannelSchema } from "@/lib/alerts/schemas";
import { operation } from "@/lib/api/operation";
import { pageQuery } from "@/lib/common/schemas";

export const GET = operation(
  { summary: "List alert channels", scope: "read", query: pageQuery, reply: channelListSchema },
  ({ query }) => listChannels(query),
);

export const POST = operation(
  {
    summary: "Add an alert channel",
    scope: "admin",
    body: newChannelSchema,
    reply: channelSchema,
    status: 201,
    audit: "alert_channel.create",
  },
  ({ body }) => createChannel(body),
);
