import { operation } from "@/lib/api/operation";
import { recoverDelivery } from "@/lib/deliveries/recovery/recover-one";
import { answerSchema, deliveryParams, recoverOneSchema } from "@/lib/deliveries/schemas";
import { toResponse } from "@/lib/ingest/web-door";

export const POST = operation(
  {
    summary: "Recover a delivery: verify it again, and answer as the webhook URL would",
    scope: "operate",
    params: deliveryParams,
    body: recoverOneSchema,
    reply: answerSchema,
    otherStatuses: [401, 404, 413, 415, 503],
    audit: "delivery.recover",
  },
  async ({ params, body }) => toResponse(await recoverDelivery(params.id, body.takeInAt)),
);
