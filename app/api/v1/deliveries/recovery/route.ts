import { operation } from "@/lib/api/operation";
import { bulkRunSchema } from "@/lib/bulk/schemas";
import { startRecovery } from "@/lib/deliveries/recovery/bulk";
import { countRecovery } from "@/lib/deliveries/recovery/count";
import { recoveryCountSchema, recoverySchema } from "@/lib/deliveries/schemas";

export const GET = operation(
  {
    summary: "Count the deliveries that a recovery would accept",
    scope: "read",
    query: recoverySchema,
    reply: recoveryCountSchema,
  },
  ({ query }) => countRecovery(query),
);

export const POST = operation(
  {
    summary: "Recover all deliveries that match a filter",
    scope: "operate",
    body: recoverySchema,
    reply: bulkRunSchema,
    status: 202,
    audit: "delivery.recover_all",
  },
  ({ body, actor }) => startRecovery(body, actor.name),
);
