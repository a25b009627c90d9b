import { operation } from "@/lib/api/operation";
import { pageQuery } from "@/lib/common/schemas";
import { readFeed } from "@/lib/forwarding/feed";
import { feedSchema } from "@/lib/forwarding/schemas";

export const GET = operation(
  {
    summary: "Follow outcomes from a cursor, oldest first, as forwards",
    scope: "read",
    query: pageQuery,
    reply: feedSchema,
  },
  ({ query }) => readFeed(query.cursor, query.limit),
);
