import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { deliveryGroups } from "@/lib/deliveries/groups";
import { groupSchema } from "@/lib/deliveries/schemas";

export const GET = operation(
  {
    summary: "Group rejected and unrecognized deliveries by source and reason",
    scope: "read",
    reply: pageOf(groupSchema),
  },
  async () => ({ data: await deliveryGroups(), nextCursor: null }),
);
