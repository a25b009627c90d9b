import { testChannel } from "@/lib/alerts/channels";
import { operation } from "@/lib/api/operation";
import { answerSchema, idParams } from "@/lib/forwarding/schemas";

export const POST = operation(
  {
    summary: "Send a test message, and report the answer",
    scope: "admin",
    params: idParams,
    reply: answerSchema,
    audit: "alert_channel.test",
  },
  ({ params }) => testChannel(params.id),
);
