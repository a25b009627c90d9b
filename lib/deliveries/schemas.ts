import { z } from "zod";
import { commaList, flag, isoTime, pageQuery, timeInput, word } from "@/lib/common/schemas";
import { OUTCOMES, REASONS, UNRECOGNIZED_REASONS, VERDICTS } from "@/lib/common/words";
import { diagnosisSchema } from "@/lib/ingest/diagnosis/schema";

const MAX_LISTED = 50;

/** A list, or text with commas between. */
function several<Item extends z.ZodType<unknown, string>>(item: Item) {
  return commaList(item)
    .refine(({ length }) => length > 0 && length <= MAX_LISTED, `must list 1 to ${MAX_LISTED} values`)
    .optional();
}

const filterFields = {
  source: several(z.string().toLowerCase()).describe(
    "Slugs. Includes what was sent to a slug while no source had it.",
  ),
  verdict: several(word(VERDICTS)),
  reason: several(word(REASONS)),
  jobId: z.string().optional().describe("For a rejected delivery, the id that its body claims."),
  from: timeInput.optional().describe("Received at or after."),
  to: timeInput.optional().describe("Received before."),
  needsAttention: z
    .union([z.boolean(), flag], "must be true or false")
    .optional()
    .describe("If true, only those that Needs attention counts: recent, not settled and not dismissed."),
};

export const deliveryQuery = pageQuery.extend(filterFields).strict();
export type DeliveryFilter = Omit<z.output<typeof deliveryQuery>, "limit" | "cursor">;

export const deliveryParams = z.object({ id: z.string() });

export const deliveryRowSchema = z.object({
  id: z.uuid(),
  source: z.string().nullable().describe("Null when the slug named no source."),
  sentTo: z.string().nullable().describe("The slug in the URL, where it is not the source's."),
  receivedAt: isoTime,
  verdict: z.enum(VERDICTS),
  reason: z.enum(REASONS).nullable(),
  jobId: z.string().nullable().describe("For a rejected delivery, only what its body claims."),
  rawEvent: z.string().nullable(),
  bodySize: z.int().describe("As sent, as far as is known."),
  storedSize: z
    .int()
    .nullable()
    .describe("Less than bodySize for an oversize body; null once it is removed."),
  test: z.boolean(),
  firstVerdict: z.enum(VERDICTS).nullable().describe("Set once it has been recovered."),
  firstReason: z.enum(REASONS).nullable(),
  recoveredAt: isoTime.nullable(),
});
export type DeliveryRow = z.output<typeof deliveryRowSchema>;

export const deliverySchema = deliveryRowSchema.extend({
  url: z.string().describe("The webhook URL of the slug that it was sent to."),
  query: z
    .string()
    .nullable()
    .describe("Of that URL, without its ? and with credentials masked. Null if none was kept."),
  headers: z.record(z.string(), z.string()).describe("With credentials masked."),
  diagnosis: diagnosisSchema.nullable().describe("Of a rejected delivery, as things stand today."),
});
export type DeliveryDetail = z.output<typeof deliverySchema>;

export const groupSchema = z.object({
  source: z.string().nullable(),
  verdict: z.enum(["rejected", "unrecognized"]),
  reason: z.enum(REASONS),
  count: z.int(),
  countIsExact: z.boolean().describe("Unrecognized deliveries are counted only up to a bound."),
  bytes: z.int().nullable().describe("Held of the rejection budget."),
  evicted: z.int(),
  firstAt: isoTime.nullable(),
  lastAt: isoTime.nullable(),
  latestId: z.uuid().nullable(),
});
export type DeliveryGroup = z.output<typeof groupSchema>;

export const answerSchema = z.object({
  verdict: z.enum(VERDICTS),
  reason: z.enum(REASONS).optional(),
  message: z.string().optional().describe("The limit that the request broke, with a 413 or 415."),
  deliveryId: z.uuid(),
});
export type DeliveryAnswer = z.output<typeof answerSchema>;

export const testEventSchema = answerSchema.extend({
  jobId: z.string(),
  signed: z.boolean().describe("False where only the provider can sign: the event was stored unverified."),
});
export type TestEventResult = z.output<typeof testEventSchema>;

export const recoverOneSchema = z.strictObject({
  takeInAt: z
    .string()
    .trim()
    .toLowerCase()
    .optional()
    .describe("Confirms: accept what is correctly signed for this source, whatever its time or address."),
});

export const recoverySchema = recoverOneSchema.extend(filterFields);
export type Recovery = z.output<typeof recoverySchema>;

export const recoveryCountSchema = z.object({
  matching: z.int().describe("Rejected and unrecognized deliveries that match the filter."),
  checked: z.int().describe("Those that were tried: all, or a sample of many."),
  recoverable: z.int().describe("Of those checked, the ones that recovery would store."),
});
export type RecoveryCount = z.output<typeof recoveryCountSchema>;

export const readingQuery = z.object({
  settings: z
    .string()
    .transform((text, context) => {
      try {
        return JSON.parse(text);
      } catch {
        context.addIssue({ code: "custom", message: "must be a JSON object" });
        return z.NEVER;
      }
    })
    .pipe(z.record(z.string(), z.unknown(), "must be a JSON object"))
    .optional()
    .describe("A JSON object of settings to try, laid over the source's own."),
});

export const readingSchema = z.object({
  reason: z.enum(UNRECOGNIZED_REASONS).nullable().describe("Null when the body is a job event."),
  jobId: z.string().nullable(),
  rawEvent: z.string().nullable(),
  event: z
    .object({
      outcome: z.enum(OUTCOMES),
      occurredAt: isoTime.nullable(),
      model: z.string().nullable(),
      outputs: z.int(),
      error: z.string().nullable(),
      costUsd: z.number().nullable(),
    })
    .nullable(),
});
export type ReadingView = z.output<typeof readingSchema>;
