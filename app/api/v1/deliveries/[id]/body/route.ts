import { download } from "@/lib/api/download";
import { operation } from "@/lib/api/operation";
import { requireRequest } from "@/lib/deliveries/detail";
import { deliveryParams } from "@/lib/deliveries/schemas";
import { requireDelivery } from "@/lib/deliveries/stored";

export const GET = operation(
  {
    summary: "Download a delivery's exact bytes",
    scope: "read",
    params: deliveryParams,
    reply: { mediaTypes: ["application/octet-stream"] },
  },
  async ({ params }) => {
    const delivery = await requireDelivery(params.id);
    return download(new Uint8Array(requireRequest(delivery).body), `delivery-${delivery.id}.bin`);
  },
);
