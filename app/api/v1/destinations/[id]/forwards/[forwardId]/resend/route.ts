import { operation } from "@/lib/api/operation";
import { resendForward } from "@/lib/forwarding/resend";
import { forwardParams, resentSchema } from "@/lib/forwarding/schemas";

export const POST = operation(
  {
    summary: "Resend one forward to your app",
    scope: "operate",
    params: forwardParams,
    reply: resentSchema,
    audit: "forward.resend",
  },
  async ({ params }) => ({ queued: await resendForward(params.id, params.forwardId) }),
);
