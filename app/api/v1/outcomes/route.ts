import { operation } from "@/lib/api/operation";
import { readFeed } from "@/lib/forwarding/feed";
import { feedSchema } from "@/lib/forwarding/schemas";
import { filteredFeedQuery } from "@/lib/jobs/feed-query";

export const GET = operation(
  {
    summary: "Follow outcomes from a cursor, oldest first, as forwards",
    scope: "read",
    query: filteredFeedQuery,
    reply: feedSchema,
  },
  ({ query: { cursor, limit, events, source, metadataKey, metadataValue, since } }) =>
    readFeed(cursor, limit, events, {
      sources: source,
      metadata: metadataKey?.map((key, place) => ({ key, value: metadataValue?.[place] ?? "" })),
      since,
    }),
);
