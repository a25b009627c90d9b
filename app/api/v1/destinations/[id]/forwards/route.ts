import { operation } from "@/lib/api/operation";
import { destinationForwards } from "@/lib/forwarding/forward-list";
import { forwardListSchema, forwardQuery, idParams } from "@/lib/forwarding/schemas";

export const GET = operation(
  {
    summary: "List a destination's forwards",
    scope: "read",
    params: idParams,
    query: forwardQuery,
    reply: forwardListSchema,
  },
  ({ params, query }) => destinationForwards(params.id, query),
);
