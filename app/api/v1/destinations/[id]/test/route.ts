import { operation } from "@/lib/api/operation";
import { testDestination } from "@/lib/forwarding/destinations";
import { answerSchema, idParams } from "@/lib/forwarding/schemas";

export const POST = operation(
  {
    summary: "Send a test forward, and report the answer",
    scope: "admin",
    params: idParams,
    reply: answerSchema,
    audit: "destination.test",
  },
  ({ params }) => testDestination(params.id),
);
