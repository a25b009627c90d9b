import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import type { TerminalOutcome } from "@/lib/common/words";
import { FORWARD_TYPES, type ForwardType, OUTCOME_TYPES } from "@/lib/forwarding/words";
import { JOB_FIELDS, viaSchema } from "@/lib/jobs/fields";
import { jsonContent, TEXT, toJsonSchema } from "./json-schema";
import type { Parameter, Paths } from "./types";

/** A forward is written without zod, for speed, so tests hold the real ones to what is said here. */

const forwardedJob = z.object({
  ...Object.fromEntries(
    Object.entries(JOB_FIELDS)
      .filter(([, { alsoIn }]) => alsoIn.some((place) => place === "forward"))
      .map(([name, { schema }]) => [name, schema]),
  ),
  rank: z.int().describe("Of two forwards for one job, the higher rank holds."),
  raw: z.unknown().describe("The provider's body, with its numbers unrounded. Null once pruned or erased."),
});

const jobThatHas = (outcome: TerminalOutcome) =>
  forwardedJob.extend({ outcome: z.literal(outcome), rawEvent: z.string(), via: viaSchema });

export const FORWARDED_JOBS = {
  completed: jobThatHas("completed"),
  failed: jobThatHas("failed"),
  canceled: jobThatHas("canceled"),
  givenUp: forwardedJob.extend({
    outcome: z.literal("pending"),
    rawEvent: z.null(),
    via: z.null(),
    rank: z.literal(0).describe("Below any outcome, since one may still follow."),
    raw: z.null(),
  }),
};

const { completed, failed, canceled, givenUp } = FORWARDED_JOBS;
export const finishedJobSchema = z.union([completed, failed, canceled]);

const TYPES: Record<ForwardType, { summary: string; data: z.ZodType }> = {
  "job.completed": { summary: "A job has completed", data: completed },
  "job.failed": { summary: "A job has failed", data: failed },
  "job.canceled": { summary: "A job was canceled", data: canceled },
  "job.updated": {
    summary: "A finished job's cost, metadata, outputs, files or degraded mark changed; sent on request",
    data: finishedJobSchema,
  },
  "job.given_up": { summary: "Landfall has stopped waiting for a job; sent on request", data: givenUp },
};

export const forwardOf = (type: ForwardType) =>
  z.object({
    type: z.literal(type),
    timestamp: isoTime.describe(
      "For an outcome, the provider's time or else its arrival. Otherwise when Landfall saw the change or gave up.",
    ),
    data: TYPES[type].data,
  });

export const anyForwardOf = (types: readonly ForwardType[]) => z.xor(types.map(forwardOf));

const header = (name: string, description: string, required = true): Parameter => ({
  name,
  in: "header",
  required,
  description,
  schema: TEXT,
});

function webhook(operationId: string, summary: string, body: z.ZodType): Paths[string] {
  return {
    post: {
      operationId,
      tags: ["to your app"],
      summary,
      description: "Signed by the Standard Webhooks scheme, afresh for each attempt, and sent at least once.",
      security: [],
      parameters: [
        header("webhook-id", "The same for every attempt and resend of one forward."),
        header("webhook-timestamp", "Seconds since 1970."),
        header("webhook-signature", "One signature, or two during a rotation."),
        header("landfall-resend", "true, if a person asked for it again.", false),
      ],
      requestBody: { required: true, content: jsonContent(toJsonSchema(body, "output")) },
      responses: { "2XX": { description: "Delivered" }, default: { description: "Tried again later" } },
    },
  };
}

const camelCase = (type: string) => type.replace(/[._](.)/g, (_, letter: string) => letter.toUpperCase());

export const FORWARD_WEBHOOKS: Paths = {
  forward: webhook(
    "forward",
    "Any of the three outcomes, which a destination gets by default",
    anyForwardOf(OUTCOME_TYPES),
  ),
  ...Object.fromEntries(
    FORWARD_TYPES.map((type) => [type, webhook(camelCase(type), TYPES[type].summary, forwardOf(type))]),
  ),
};
