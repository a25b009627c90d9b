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
    return new Response(new Uint8Array(requireRequest(delivery).body), {
      // Anyone can send a body, so a browser must never render one.
      headers: {
        "content-type": "application/octet-stream",
        "content-disposition": `attachment; filename="delivery-${delivery.id}.bin"`,
        "content-security-policy": "default-src 'none'; sandbox",
        "x-content-type-options": "nosniff",
        "cache-control": "no-store",
      },
    });
  },
);
