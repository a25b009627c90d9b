import { operation } from "@/lib/api/operation";
import { readFeed } from "@/lib/forwarding/feed";
import { feedQuery, feedSchema } from "@/lib/forwarding/schemas";

export const GET = operation(
  {
    summary: "Follow outcomes from a cursor, oldest first, as forwards",
    scope: "read",
    query: feedQuery,
    reply: feedSchema,
  },
  ({ query }) => readFeed(query.cursor, query.limit, query.events),
);
