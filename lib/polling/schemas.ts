import { z } from "zod";
import { BULK_STATES } from "@/lib/bulk/schemas";
import { stringifyKeepingIntegers } from "@/lib/common/long-integers";
import { isoTime, timeInput } from "@/lib/common/schemas";
import { OUTCOMES } from "@/lib/common/words";
import { usdInput } from "@/lib/prices/amount";
import { PROVIDER_FAILURES } from "@/lib/providers/api-error";
import { isValidJobId } from "@/lib/providers/ids";
import { MAX_JOBS_PER_REQUEST } from "./limits";

export const POLL_REASONS = ["expected", "in_progress", "overflow", "details"] as const;
export type PollReason = (typeof POLL_REASONS)[number];

const MAX_METADATA_BYTES = 16 * 1024;
export const LIST_RULE = `may name ${MAX_JOBS_PER_REQUEST} jobs at most`;

const ID_RULE = "must be 1 to 512 bytes with no control characters, and not . or ..";

/** As Landfall itself gave it out. */
export const exactJobId = z.string("must be text").refine(isValidJobId, ID_RULE);
/** As someone typed it. */
const jobIdInput = z.string("must be text").trim().refine(isValidJobId, ID_RULE);

/** For routes that also take the id of a job that Landfall has never seen. */
export const namedJobParams = z.object({ source: z.string(), jobId: exactJobId });

function holdsInfinity(value: unknown): boolean {
  if (typeof value === "number") return !Number.isFinite(value);
  return typeof value === "object" && value !== null && Object.values(value).some(holdsInfinity);
}

const metadata = z
  .record(z.string(), z.unknown(), "must be a JSON object")
  .refine(
    (value) => Buffer.byteLength(stringifyKeepingIntegers(value)) <= MAX_METADATA_BYTES,
    "may be 16 KiB at most",
  )
  .refine((value) => !holdsInfinity(value), "holds a number that is too large; send it as a string");

const optionalName = z
  .string("must be text")
  .trim()
  .max(200, "may have 200 characters at most")
  .transform((text) => text || null);

export const jobHintsSchema = z.strictObject({
  kind: optionalName
    .transform((kind) => kind?.toLowerCase() ?? null)
    .nullish()
    .describe(
      "One of the provider's kinds of job, such as job or run. Otherwise it is inferred from the id.",
    ),
  model: optionalName.nullish(),
});

const expectation = jobHintsSchema.extend({
  source: z.string("must be a source's slug"),
  jobId: jobIdInput,
  metadata: metadata
    .nullish()
    .describe(
      "Your own JSON object, up to 16 KiB. It replaces what this route was given before, and is laid over the webhook URL's keys.",
    ),
  estimatedUsd: usdInput
    .nullish()
    .describe("What you expect the job to cost. It is shown until the provider reports a cost."),
  late: z
    .boolean("must be true or false")
    .nullish()
    .describe("The job was submitted some time ago, so its duration does not count from this call."),
});

export const expectRequestSchema = z.union(
  [expectation, z.array(expectation).max(MAX_JOBS_PER_REQUEST, LIST_RULE)],
  {
    // The union's own message is only "Invalid input".
    error: (issue) => {
      const problems = issue.code === "invalid_union" ? issue.errors[Array.isArray(issue.input) ? 1 : 0] : [];
      return problems
        ?.slice(0, 5)
        .map(({ path, message }) => [path.join("."), message].filter(Boolean).join(": "))
        .join("; ");
    },
  },
);

const expectedJobSchema = z.object({
  source: z.string(),
  jobId: z.string(),
  kind: z.string().nullable(),
  model: z.string().nullable(),
  metadata: z
    .record(z.string(), z.unknown())
    .optional()
    .describe("Only if this request gave it: expecting is not reading."),
  estimatedUsd: z.number().optional().describe("Only if this request gave it."),
  outcome: z.enum(OUTCOMES),
  overdueAt: isoTime
    .nullable()
    .describe("When it counts as overdue, and is polled at the latest. Null for a job that has finished."),
});
export type ExpectedJob = z.output<typeof expectedJobSchema>;

export const expectReplySchema = z.union([
  expectedJobSchema,
  z.object({ data: z.array(expectedJobSchema), nextCursor: z.null() }),
]);

export const pollReplySchema = z.object({
  source: z.string(),
  jobId: z.string(),
  finished: z.boolean(),
  status: z.string().describe("In the provider's own word."),
  outcome: z.enum(OUTCOMES).describe("The job's outcome in Landfall afterwards."),
});
export type PollReply = z.output<typeof pollReplySchema>;

export const watchSchema = z.object({
  state: z
    .enum(["pending", "overdue", "given_up", "overflow", "details"])
    .nullable()
    .describe("overflow and details: it has finished, and more is being fetched. Null: no poll is planned."),
  overdueAt: isoTime.nullable(),
  nextPollAt: isoTime.nullable(),
  lastPollAt: isoTime.nullable(),
  polls: z.int(),
  lastStatus: z.string().nullable(),
  lastError: z.string().nullable(),
});
export type Watch = z.output<typeof watchSchema>;

const problemSchema = z.object({
  calls: z.enum(["reads", "writes"]).describe("Polls and searches are reads; redeliveries are writes."),
  failure: z.enum(PROVIDER_FAILURES).exclude(["not_found"]),
  message: z.string(),
  at: isoTime,
  ongoing: z
    .boolean()
    .describe(
      "No call has worked since. A passing failure of a read also ends once nothing waits to try again.",
    ),
  pausedUntil: isoTime.nullable(),
});
export type ApiProblem = z.output<typeof problemSchema>;

export const sourceApiSchema = z.object({
  providerLabel: z.string(),
  access: z.enum(["ready", "no_key", "no_api"]),
  canRedeliver: z.boolean().describe("Otherwise Redeliver polls."),
  canListJobs: z.boolean(),
  pollNeedsModel: z.boolean(),
  problems: z.array(problemSchema).describe("The latest of each sort of call, with the present key."),
});
export type SourceApi = z.output<typeof sourceApiSchema>;

/** No job finished before 1970 or in the future, and Postgres cannot hold every year that can be typed. */
const pastTime = timeInput.transform((time) => new Date(Math.min(Math.max(time.getTime(), 0), Date.now())));

export const searchRequestSchema = z
  .strictObject({ from: pastTime, to: pastTime.optional().describe("Now, unless given.") })
  .refine(({ from, to = new Date() }) => to.getTime() - from.getTime() >= 1_000, {
    path: ["from"],
    error: "must be in the past, and before to",
    when: ({ issues }) => issues.length === 0,
  });

export const searchSchema = z.object({
  id: z.int(),
  from: isoTime,
  to: isoTime,
  automatic: z.boolean().describe("Version 0.1.0 started it, after downtime. Routine checks are not listed."),
  state: z.enum(BULK_STATES),
  scanned: z.int(),
  found: z.int(),
  imported: z.int().describe("Those of the jobs found that needed no confirming."),
  error: z.string().nullable(),
  createdAt: isoTime,
  finishedAt: isoTime.nullable(),
});
export type Search = z.output<typeof searchSchema>;

export const missedJobSchema = z.object({
  jobId: z.string(),
  model: z.string().nullable(),
  status: z.string(),
  finishedAt: isoTime,
  webhookOrigin: z
    .string()
    .nullable()
    .describe("Of the URL that it named. Null if the provider does not say."),
});
export type MissedJob = z.output<typeof missedJobSchema>;

export const missedChoiceSchema = z
  .strictObject({
    jobIds: z.array(exactJobId).max(MAX_JOBS_PER_REQUEST, LIST_RULE).optional(),
    all: z.literal(true).optional(),
  })
  .refine(({ jobIds, all }) => Boolean(jobIds) !== Boolean(all), "Give either jobIds, or all: true.");
export type MissedChoice = z.output<typeof missedChoiceSchema>;

export const countReplySchema = z.object({ count: z.int() });
