import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import { OUTCOMES, OUTPUT_KINDS, REASONS, VERDICTS } from "@/lib/common/words";
import { jobForwardingSchema } from "@/lib/forwarding/schemas";

export const jobParams = z.object({ source: z.string(), jobId: z.string() });

const via = z.enum(["webhook", "poll"]);

const outputSchema = z.object({
  url: z.string(),
  kind: z.enum(OUTPUT_KINDS),
  expiresAt: isoTime.nullable(),
  needsKey: z.boolean(),
});

export const jobSchema = z.object({
  source: z.string(),
  provider: z.string(),
  jobId: z.string(),
  kind: z.string().nullable(),
  outcome: z.enum(OUTCOMES),
  rawEvent: z.string().nullable(),
  via: via.nullable(),
  degraded: z.boolean(),
  overflow: z.boolean(),
  conflicting: z.boolean(),
  test: z.boolean(),
  model: z.string().nullable(),
  outputs: z.array(outputSchema),
  error: z.object({ message: z.string(), code: z.string().optional() }).nullable(),
  costUsd: z.number().nullable().describe("Null when unknown."),
  metadata: z.record(z.string(), z.unknown()).nullable(),
  duplicates: z.number(),
  retries: z.number().describe("Deliveries rejected here. Attempts that never arrived cannot be known."),
  watch: z.enum(["overdue", "given_up"]).nullable().describe("Set while a pending job is late."),
  forwarding: jobForwardingSchema,
  createdAt: isoTime.describe("When Landfall first heard of the job. Lists are in this order."),
  updatedAt: isoTime,
  occurredAt: isoTime.nullable().describe("The provider's time for the event that the outcome comes from."),
  erasedAt: isoTime.nullable(),
});
export type Job = z.infer<typeof jobSchema>;

export const jobDetailSchema = jobSchema.extend({
  requestedDuplicates: z.number().describe("How many of the duplicates a Redeliver asked for."),
  events: z
    .array(
      z.object({
        dedupeKey: z.string(),
        rawEvent: z.string(),
        outcome: z.enum(OUTCOMES),
        via,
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
});
export type JobDetail = z.infer<typeof jobDetailSchema>;

export const filterValuesSchema = z.object({ models: z.array(z.string()), rawEvents: z.array(z.string()) });
export type FilterValues = z.infer<typeof filterValuesSchema>;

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
