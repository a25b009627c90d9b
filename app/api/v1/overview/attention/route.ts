import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { concerns } from "@/lib/overview/attention";
import { concernQuery, concernSchema } from "@/lib/overview/schemas";

export const GET = operation(
  {
    summary: "List what needs attention now",
    scope: "read",
    query: concernQuery,
    reply: pageOf(concernSchema),
  },
  async ({ query }) => ({ data: await concerns(query), nextCursor: null }),
);
