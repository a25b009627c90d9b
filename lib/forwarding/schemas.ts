import { z } from "zod";
import { commaList, isoTime, pageOf, pageQuery, word } from "@/lib/common/schemas";
import { OUTCOMES, TERMINAL_OUTCOMES } from "@/lib/common/words";
import {
  FORWARD_STATES,
  FORWARD_TYPES,
  LATEST_STATES,
  MAX_EXTRA_HEADER_BYTES,
  MAX_EXTRA_HEADERS,
  UNAVAILABLE_REASONS,
  UNDELIVERED_STATES,
} from "./words";

const wholeNumber = (min: number, max: number) => {
  const rule = `must be a whole number from ${min} to ${max}`;
  return z.coerce.number(rule).int(rule).min(min, rule).max(max, rule);
};

export const jobForwardingSchema = z
  .object({ state: z.enum(FORWARD_STATES), attempts: z.number() })
  .nullable()
  .describe("The worst state and the most attempts among the job's forwards; null if it has none.");

export const forwardingFilterFields = {
  forwarding: word([...FORWARD_STATES, "none"])
    .optional()
    .describe("Jobs that have a forward in this state; none for finished jobs that no destination took."),
  minAttempts: wholeNumber(2, 10_000)
    .optional()
    .describe("Jobs with a forward that took this many attempts."),
};

const idRule = "is not an id";
export const idParams = z.object({
  id: z
    .string()
    .regex(/^\d{1,9}$/, idRule)
    .transform(Number),
});
export const forwardParams = idParams.extend({ forwardId: z.string().regex(/^\d{1,18}$/, idRule) });

export const deletedSchema = z.object({ id: z.number() });

export const nameInput = z.string().trim().min(1, "must not be blank").max(100);
export const urlInput = z.string().trim().max(2000);

const NO_TYPE = "must name at least one type";
const DEFAULT_TYPES = "By default job.completed, job.failed and job.canceled.";

const destinationFields = {
  name: nameInput,
  url: urlInput.describe(
    "A user name, password or query in it is kept secret. In a change, *** keeps that part.",
  ),
  headers: z
    .union(
      [z.record(z.string(), z.string()), z.string()],
      'must be an object of texts, or "Name: value" lines',
    )
    .optional()
    .describe(
      `Extra headers, as an object or as "Name: value" lines: up to ${MAX_EXTRA_HEADERS}, and ${MAX_EXTRA_HEADER_BYTES / 1024} KiB in all. Their values are kept secret. A change replaces them all, and *** keeps a value.`,
    ),
  sources: z.array(z.string()).max(1000).optional().describe("Slugs. Empty means every source."),
  outcomes: z
    .array(word(TERMINAL_OUTCOMES))
    .optional()
    .describe("Of finished jobs, it hears only of those that have one of these. Empty means every outcome."),
  events: z
    .array(word(FORWARD_TYPES))
    .min(1, NO_TYPE)
    .optional()
    .describe(`The types of forward that it gets. ${DEFAULT_TYPES}`),
  concurrency: z.int().min(1).max(100).optional().describe("Requests in flight at once; 10 by default."),
  paused: z.boolean().optional(),
};
export const newDestinationSchema = z.strictObject(destinationFields);
export type NewDestination = z.infer<typeof newDestinationSchema>;
export const destinationChangeSchema = newDestinationSchema.partial();
export type DestinationChange = z.infer<typeof destinationChangeSchema>;

export const rotationSchema = z.strictObject({
  overlapHours: z.number().min(0).max(720).default(24).describe("How long the old secret signs as well."),
});

export const destinationSchema = z.object({
  id: z.number(),
  name: z.string(),
  url: z.string().describe("With *** for its credentials and query."),
  headers: z.record(z.string(), z.string()).describe("Its extra headers, with *** for each value."),
  sources: z.array(z.string()),
  outcomes: z.array(z.enum(TERMINAL_OUTCOMES)),
  events: z.array(z.enum(FORWARD_TYPES)),
  concurrency: z.number(),
  paused: z.boolean(),
  createdAt: isoTime,
  previousSecretUntil: isoTime.nullable(),
  lastDeliveredAt: isoTime.nullable(),
  failingSince: isoTime.nullable(),
  lastError: z.string().nullable(),
  probing: z.boolean().describe("Its pending forwards go one at a time until it answers again."),
  counts: z
    .object({ pending: z.number(), retrying: z.number(), dead: z.number() })
    .describe("Each stops at 10,000."),
  latestStates: z
    .array(z.enum(FORWARD_STATES))
    .describe(`The states of its latest ${LATEST_STATES} forwards, the newest first.`),
});
export type Destination = z.infer<typeof destinationSchema>;
export const destinationListSchema = pageOf(destinationSchema);
export const destinationWithSecretSchema = destinationSchema.extend({ secret: z.string() });

export const answerSchema = z.object({
  status: z.number().nullable().describe("Null when no answer came."),
  durationMs: z.number(),
  error: z.string().nullable().describe("Null for a success."),
  reply: z.string().nullable().describe("The start of the answer's body."),
});
export type Answer = z.infer<typeof answerSchema>;

const attemptSchema = answerSchema.extend({ number: z.number(), at: isoTime, resend: z.boolean() });
export type Attempt = z.infer<typeof attemptSchema>;
export const attemptListSchema = pageOf(attemptSchema);

export const sentRequestQuery = z.strictObject({
  attempt: wholeNumber(1, 1_000_000).optional().describe("The attempt's number. By default the last."),
});
export const sentRequestSchema = z.object({
  attempt: z.number().nullable().describe("Its number; null before the first."),
  url: z.string().nullable().describe("As it was then, with *** for its credentials and query."),
  headers: z
    .record(z.string(), z.string())
    .nullable()
    .describe("With *** for Basic authentication and for the values of extra headers."),
  signedAt: isoTime.nullable().describe("Verifiers refuse the signature five minutes after this."),
  body: z.string().nullable().describe("The exact text, which was sent as UTF-8."),
  unavailable: z
    .enum(UNAVAILABLE_REASONS)
    .nullable()
    .describe(
      "Why there is no body. not_recorded: version 0.1.0 made the attempt. not_sent: the event could not be read.",
    ),
  jobChanged: z.boolean().describe("The job's revision is no longer the one in the body."),
  endedLinks: z.number().describe("How many of the body's file links have been replaced or removed."),
});
export type SentRequest = z.infer<typeof sentRequestSchema>;

export const forwardSchema = z.object({
  id: z.string(),
  destination: z.object({ id: z.number(), name: z.string(), paused: z.boolean(), probing: z.boolean() }),
  source: z.string(),
  jobId: z.string(),
  type: z.enum(FORWARD_TYPES),
  outcome: z.enum(OUTCOMES).describe("The one that it states, which is pending only for job.given_up."),
  webhookId: z.string(),
  state: z.enum(FORWARD_STATES),
  attempts: z.number(),
  queuedAt: isoTime,
  nextAttemptAt: isoTime.nullable().describe("At the earliest."),
  lastAttempt: attemptSchema.nullable(),
  erased: z.boolean().describe("Its job was erased, so a resend carries no content."),
});
export type Forward = z.infer<typeof forwardSchema>;
export const forwardListSchema = pageOf(forwardSchema);
export const forwardQuery = pageQuery.extend({ state: word(FORWARD_STATES).optional() });

export const resendQuery = z.strictObject({
  forwarding: word(UNDELIVERED_STATES).optional().describe("Resends only the forwards in this state."),
});
export const resendSchema = resendQuery.extend({
  destinationId: z
    .int()
    .min(1)
    .max(2 ** 31 - 1)
    .optional()
    .describe("Only to this destination, whatever its filters say. Needed for a test job."),
});
export const resentSchema = z.object({ queued: z.number().describe("How many forwards were queued.") });

export const resendPreviewSchema = z.object({
  checked: z.int().describe("How many jobs the figures cover: the newest 10,000 at most."),
  jobs: z.int().describe("How many of them would be sent."),
  erased: z.int().describe("How many of those were erased, and would carry no content."),
  destinations: z.array(
    z.object({ id: z.int(), name: z.string(), paused: z.boolean(), failing: z.boolean(), jobs: z.int() }),
  ),
});
export type ResendPreview = z.infer<typeof resendPreviewSchema>;

export const feedEvents = commaList(word(FORWARD_TYPES)).refine((types) => types.length > 0, NO_TYPE);
export const feedQuery = pageQuery.extend({
  events: feedEvents.optional().describe(`The types to give, with commas between. ${DEFAULT_TYPES}`),
});

export const feedSchema = z.object({
  data: z.array(z.object({ webhookId: z.string(), body: z.string().describe("A forward's exact text.") })),
  nextCursor: z.string().describe("Always given: where to resume."),
  caughtUp: z
    .boolean()
    .optional()
    .describe(
      "Nothing more is ready just now. A filtered page can be empty before then. Release 0.1.0 leaves it out, and ignores every filter.",
    ),
});
export type Feed = z.infer<typeof feedSchema>;
