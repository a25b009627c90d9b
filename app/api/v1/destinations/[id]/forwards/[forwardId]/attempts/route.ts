import { operation } from "@/lib/api/operation";
import { pageQuery } from "@/lib/common/schemas";
import { listAttempts } from "@/lib/forwarding/forward-list";
import { attemptListSchema, forwardParams } from "@/lib/forwarding/schemas";

export const GET = operation(
  {
    summary: "List a forward's attempts",
    scope: "read",
    params: forwardParams,
    query: pageQuery,
    reply: attemptListSchema,
  },
  ({ params, query }) => listAttempts(params.id, params.forwardId, query),
);
