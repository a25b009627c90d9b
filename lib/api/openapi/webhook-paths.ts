import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import { jobErrorSchema } from "@/lib/common/shown-error";
import { TERMINAL_OUTCOMES } from "@/lib/common/words";
import { answerSchema } from "@/lib/deliveries/schemas";
import { outputSchema } from "@/lib/files/schemas";
import { FORWARD_TYPES, type ForwardType, OUTCOME_TYPES } from "@/lib/forwarding/words";
import { ERROR_REF, jsonContent, toJsonSchema } from "./json-schema";
import type { Parameter, Paths } from "./types";

/** These are written and read without zod, for speed, so tests hold the real ones to what is said here. */

const TEXT = { type: "string" } as const;
const answer = toJsonSchema(
  answerSchema.extend({
    message: z.string().optional().describe("The limit or rule behind a 413 or a 415."),
  }),
  "output",
);
const healthy = jsonContent(toJsonSchema(z.object({ status: z.literal("ok") }), "output"));
const OPEN = { security: [], parameters: [] };

export const OPEN_PATHS: Paths = {
  "/api/webhooks/{source}": {
    post: {
      ...OPEN,
      operationId: "postWebhook",
      tags: ["webhooks"],
      summary: "Receive a provider's webhook",
      description: "Its signature takes the place of a token. A 200 means that the delivery is committed.",
      parameters: [
        { name: "source", in: "path", required: true, description: "The source's slug.", schema: TEXT },
      ],
      requestBody: { required: false, content: { "*/*": {} } },
      responses: {
        200: { description: "Accepted, duplicate or unrecognized", content: jsonContent(answer) },
        401: { description: "Rejected: the signature or its time", content: jsonContent(answer) },
        404: { description: "Rejected: no such source", content: jsonContent(answer) },
        413: { description: "Rejected: over 10 MiB", content: jsonContent(answer) },
        415: { description: "Rejected: a compressed body", content: jsonContent(answer) },
        503: {
          description: "Not stored, or not verifiable now: send it again after Retry-After",
          content: jsonContent({ anyOf: [ERROR_REF, answer] }),
        },
      },
    },
  },
  "/api/health": {
    get: {
      ...OPEN,
      operationId: "getHealth",
      tags: ["health"],
      summary: "Readiness: whether a webhook could be stored now",
      responses: {
        200: { description: "Ready", content: healthy },
        503: { description: "Not ready", content: jsonContent(ERROR_REF) },
      },
    },
  },
  "/api/health/live": {
    get: {
      ...OPEN,
      operationId: "getHealthLive",
      tags: ["health"],
      summary: "Liveness: whether the process answers",
      responses: { 200: { description: "Alive", content: healthy } },
    },
  },
};

const finishedJob = z.object({
  source: z.string(),
  provider: z.string(),
  jobId: z.string(),
  outcome: z.enum(TERMINAL_OUTCOMES),
  rawEvent: z.string(),
  via: z.enum(["webhook", "poll"]),
  rank: z.number().describe("Of two forwards for one job, the higher rank holds."),
  revision: z
    .int()
    .describe("Counts the job's changes. Of two with the same rank, the higher revision holds."),
  degraded: z.boolean(),
  overflow: z.boolean().describe("The provider left the result out, and it could not be fetched in time."),
  test: z.boolean(),
  model: z.string().nullable(),
  costUsd: z.number().nullable(),
  estimatedUsd: z.number().nullable(),
  prompt: z.string().nullable(),
  durationSeconds: z.number().nullable(),
  queuedSeconds: z.number().nullable(),
  outputs: z.array(outputSchema),
  error: jobErrorSchema.nullable(),
  metadata: z
    .record(z.string(), z.unknown())
    .nullable()
    .describe("From the webhook URL's query, and what your app gave when it expected the job."),
  raw: z.unknown().describe("The provider's body, with its numbers unrounded. Null once pruned or erased."),
});

const givenUpJob = finishedJob.extend({
  outcome: z.literal("pending"),
  rawEvent: z.null(),
  via: z.null(),
  rank: z.literal(0).describe("Below any outcome, since one may still follow."),
  raw: z.null(),
});

const SUMMARIES: Record<ForwardType, string> = {
  "job.completed": "A job has completed",
  "job.failed": "A job has failed",
  "job.canceled": "A job was canceled",
  "job.updated": "A finished job's cost, metadata, outputs, files or degraded mark changed; sent on request",
  "job.given_up": "Landfall has stopped waiting for a job; sent on request",
};

const header = (name: string, description: string, required = true): Parameter => ({
  name,
  in: "header",
  required,
  description,
  schema: TEXT,
});

function forward(operationId: string, summary: string, types: readonly ForwardType[]): Paths[string] {
  const body = z.object({
    type: z.enum(types),
    timestamp: isoTime.describe(
      "For an outcome, the provider's time or else its arrival. Otherwise when Landfall saw the change or gave up.",
    ),
    data: types.includes("job.given_up") ? givenUpJob : finishedJob,
  });
  return {
    post: {
      ...OPEN,
      operationId,
      tags: ["to your app"],
      summary,
      description: "Signed by the Standard Webhooks scheme, afresh for each attempt, and sent at least once.",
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

export const FORWARD: Paths = {
  forward: forward(
    "forward",
    "Any of the three outcomes, which a destination gets by default",
    OUTCOME_TYPES,
  ),
  ...Object.fromEntries(
    FORWARD_TYPES.map((type) => [type, forward(camelCase(type), SUMMARIES[type], [type])]),
  ),
};
