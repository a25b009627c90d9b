import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { listDeliveries } from "@/lib/deliveries/list";
import { deliveryQuery, deliveryRowSchema } from "@/lib/deliveries/schemas";

export const GET = operation(
  { summary: "List deliveries", scope: "read", query: deliveryQuery, reply: pageOf(deliveryRowSchema) },
  ({ query }) => listDeliveries(query),
);
