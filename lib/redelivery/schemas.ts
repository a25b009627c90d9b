import { z } from "zod";
import { isoTime, word } from "@/lib/common/schemas";
import { REASONS, VERDICTS } from "@/lib/common/words";
import { resendQuery } from "@/lib/forwarding/schemas";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { MAX_JOBS_PER_REQUEST } from "@/lib/polling/limits";
import { exactJobId, LIST_RULE } from "@/lib/polling/schemas";

export const REDELIVERY_METHODS = ["redeliver", "poll"] as const;
/** As stored. The API's `state` adds what has arrived since. */
export const REDELIVERY_STATUSES = ["asking", "asked", "polled", "failed"] as const;
export type RedeliveryStatus = (typeof REDELIVERY_STATUSES)[number];

export const redeliverySchema = z.object({
  id: z.int(),
  method: z.enum(REDELIVERY_METHODS).describe("poll, where the provider cannot send a webhook again."),
  state: z
    .enum(["requested", "arrived", "rejected", "nothing_came", "polled", "failed"])
    .describe("rejected: it arrived, and was rejected. nothing_came: after 30 seconds; it may yet arrive."),
  message: z.string().nullable().describe("The provider's error, or what a poll found."),
  notFound: z.boolean().describe("It failed because the provider does not know the id."),
  requestedAt: isoTime,
  requestedBy: z.string(),
  deliveryId: z.uuid().nullable().describe("The delivery that came in answer."),
  verdict: z.enum(VERDICTS).nullable(),
  reason: z.enum(REASONS).nullable(),
  arrivedAt: isoTime.nullable(),
});
export type Redelivery = z.output<typeof redeliverySchema>;

/** It is checked here but kept as text, which is how a bulk run stores it. */
const filterText = z
  .record(
    z.string(),
    z
      .union([z.string(), z.array(z.string())], "must be text or a list of texts, as in a query string")
      // A query string cannot tell a list of one from its value.
      .transform((value) => (Array.isArray(value) && value.length === 1 ? String(value) : value)),
  )
  .superRefine((filter, context) => {
    for (const { path, message } of jobFilterSchema.safeParse(filter).error?.issues ?? []) {
      context.addIssue({ code: "custom", path, message });
    }
  });

export const eraseTargetsSchema = z
  .strictObject({
    jobs: z
      .array(z.strictObject({ source: z.string(), jobId: exactJobId }))
      .max(MAX_JOBS_PER_REQUEST, LIST_RULE)
      .optional(),
    filter: filterText
      .optional()
      .describe(
        "The query parameters of GET /jobs. An empty one matches every job, and is refused for erase.",
      ),
  })
  .refine(({ jobs, filter }) => Boolean(jobs) !== Boolean(filter), "Give either jobs or filter.");

export const bulkTargetsSchema = eraseTargetsSchema.safeExtend({
  forwarding: resendQuery.shape.forwarding.describe(
    "Resends only the forwards in this state. A filter's forwarding implies it.",
  ),
});
export type BulkTargets = z.output<typeof bulkTargetsSchema>;

export const jobsBulkSchema = bulkTargetsSchema
  .safeExtend({
    action: word(["redeliver", "poll", "resend", "copy", "erase"]).describe(
      "redeliver (from the provider), poll, resend (to your app), copy (their files), or erase (their content, with the admin scope).",
    ),
  })
  .refine(({ action, forwarding }) => action === "resend" || !forwarding, {
    path: ["forwarding"],
    error: "is only for resend",
  });
export type JobsBulk = z.output<typeof jobsBulkSchema>;
