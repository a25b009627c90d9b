import { operation } from "@/lib/api/operation";
import { bulkRunSchema } from "@/lib/bulk/schemas";
import { startResendDead } from "@/lib/forwarding/resend-dead";
import { idParams } from "@/lib/forwarding/schemas";

export const POST = operation(
  {
    summary: "Resend all of a destination's dead forwards to your app",
    scope: "operate",
    params: idParams,
    reply: bulkRunSchema,
    status: 202,
    audit: "destination.resend_dead",
  },
  ({ params, actor }) => startResendDead(params.id, actor.name),
);
