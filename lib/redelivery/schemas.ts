import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import { REASONS, VERDICTS } from "@/lib/common/words";

export const redeliverySchema = z.object({
  id: z.int(),
  method: z.enum(["redeliver", "poll"]).describe("poll, where the provider cannot send a webhook again."),
  state: z
    .enum(["requested", "arrived", "rejected", "nothing_came", "polled", "failed"])
    .describe("rejected: it arrived, and was rejected. nothing_came: after 30 seconds; it may yet arrive."),
  message: z.string().nullable().describe("The provider's error, or what a poll found."),
  requestedAt: isoTime,
  requestedBy: z.string(),
  deliveryId: z.uuid().nullable().describe("The delivery that came in answer."),
  verdict: z.enum(VERDICTS).nullable(),
  reason: z.enum(REASONS).nullable(),
  arrivedAt: isoTime.nullable(),
});
export type Redelivery = z.output<typeof redeliverySchema>;
