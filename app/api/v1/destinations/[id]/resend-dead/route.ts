import { operation } from "@/lib/api/operation";
import { resendDead } from "@/lib/forwarding/resend";
import { idParams, resentSchema } from "@/lib/forwarding/schemas";

export const POST = operation(
  {
    summary: "Resend all of a destination's dead forwards",
    scope: "admin",
    params: idParams,
    reply: resentSchema,
    audit: "destination.resend_dead",
  },
  async ({ params }) => ({ queued: await resendDead(params.id) }),
);
