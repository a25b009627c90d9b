import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import { OUTCOMES, REASONS, VERDICTS } from "@/lib/common/words";
import { forwardSchema } from "@/lib/forwarding/schemas";
import { jobSchema, viaSchema } from "./fields";

export const jobParams = z.object({ source: z.string(), jobId: z.string() });

export type Job = z.infer<typeof jobSchema>;

export const jobDetailSchema = jobSchema.extend({
  requestedDuplicates: z.number().describe("How many of the duplicates a Redeliver asked for."),
  events: z
    .array(
      z.object({
        dedupeKey: z.string(),
        rawEvent: z.string(),
        outcome: z.enum(OUTCOMES),
        via: viaSchema,
        occurredAt: isoTime.nullable(),
        receivedAt: isoTime,
        deliveryId: z.string().nullable(),
        hasPollReply: z.boolean(),
        decides: z.boolean().describe("The job's state comes from this event."),
      }),
    )
    .describe("Oldest first, by the provider's time. At most 200, terminal events before all others."),
  deliveries: z
    .array(
      z.object({
        id: z.string(),
        receivedAt: isoTime,
        occurredAt: isoTime
          .nullable()
          .describe("The provider's time for the event, as this delivery states it."),
        verdict: z.enum(VERDICTS),
        reason: z.enum(REASONS).nullable(),
        firstVerdict: z.enum(VERDICTS).nullable(),
        recoveredAt: isoTime.nullable(),
        rawEvent: z.string().nullable(),
        dedupeKey: z.string().nullable(),
      }),
    )
    .describe("Newest first, 100 at a time."),
  nextDeliveryCursor: z.string().nullable().describe("Pass it as deliveryCursor for the earlier deliveries."),
  redeliveries: z
    .array(
      z.object({
        id: z.string(),
        requestedAt: isoTime,
        requestedBy: z.string(),
        method: z.string(),
        state: z.string(),
        message: z.string().nullable(),
        deliveryId: z.string().nullable(),
      }),
    )
    .describe("The newest 50."),
  expectedAt: isoTime.nullable().describe("When POST /jobs named it, if it had not finished by then."),
  filesKeptAt: isoTime.nullable().describe("When the last of its kept files was copied."),
  polling: z
    .object({
      polls: z.int(),
      lastPollAt: isoTime.nullable(),
      lastStatus: z.string().nullable(),
      lastError: z.string().nullable(),
      givenUpAt: isoTime.nullable(),
    })
    .nullable()
    .describe("Null once there is nothing left to learn from the provider."),
  forwards: z
    .array(
      forwardSchema.extend({
        keyAttempts: z
          .array(forwardSchema.shape.lastAttempt.unwrap().omit({ reply: true }))
          .describe(
            "Oldest first: its first and last attempts, each success, and each change of answer. Ten at most.",
          ),
      }),
    )
    .describe("The newest 200."),
});
export type JobDetail = z.infer<typeof jobDetailSchema>;

export const filterValuesSchema = z.object({ models: z.array(z.string()), rawEvents: z.array(z.string()) });
export type FilterValues = z.infer<typeof filterValuesSchema>;

export const metadataKeySchema = z.object({
  key: z.string(),
  jobs: z.int().describe("How many of the jobs that were read have it. The commonest come first."),
});
export type MetadataKey = z.infer<typeof metadataKeySchema>;

export const metadataValueSchema = metadataKeySchema.extend({ value: z.string() });
export type MetadataValue = z.infer<typeof metadataValueSchema>;

export const outcomeCountsSchema = z.object({
  completed: z.number(),
  failed: z.number(),
  canceled: z.number(),
  pending: z.number(),
});

export const histogramSchema = z.object({
  buckets: z.array(outcomeCountsSchema.extend({ from: isoTime, to: isoTime })),
  partial: z.boolean().describe("Only the newest matching jobs were counted; older ones may match too."),
});
export type Histogram = z.infer<typeof histogramSchema>;
