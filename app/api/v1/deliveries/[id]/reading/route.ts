import { operation } from "@/lib/api/operation";
import { readDelivery } from "@/lib/deliveries/detail";
import { deliveryParams, readingQuery, readingSchema } from "@/lib/deliveries/schemas";

export const GET = operation(
  {
    summary: "Preview how a delivery's body is parsed, without storing anything",
    scope: "read",
    params: deliveryParams,
    query: readingQuery,
    reply: readingSchema,
  },
  ({ params, query }) => readDelivery(params.id, query.settings),
);
