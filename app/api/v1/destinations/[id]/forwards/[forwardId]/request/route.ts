import { operation } from "@/lib/api/operation";
import { forwardParams, sentRequestQuery, sentRequestSchema } from "@/lib/forwarding/schemas";
import { sentRequest } from "@/lib/forwarding/sent-request";

export const GET = operation(
  {
    summary: "Get the exact body and headers that a forward was sent with",
    scope: "read",
    params: forwardParams,
    query: sentRequestQuery,
    reply: sentRequestSchema,
  },
  ({ params, query }) => sentRequest(params.id, params.forwardId, query.attempt),
);
