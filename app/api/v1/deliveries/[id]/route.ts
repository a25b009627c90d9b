import { operation } from "@/lib/api/operation";
import { getDelivery } from "@/lib/deliveries/detail";
import { deliveryParams, deliverySchema } from "@/lib/deliveries/schemas";

export const GET = operation(
  {
    summary: "Get a delivery, with its diagnosis if it is rejected",
    scope: "read",
    params: deliveryParams,
    reply: deliverySchema,
  },
  ({ params }) => getDelivery(params.id),
);
