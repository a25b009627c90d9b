import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import { jobErrorSchema } from "@/lib/common/shown-error";
import { OUTCOMES, VIAS } from "@/lib/common/words";
import { Prisma } from "@/lib/db/client";
import { isoText } from "@/lib/db/iso-text";
import { JOB_QUEUED_SECONDS } from "@/lib/db/queue-time";
import { outputSchema } from "@/lib/files/schemas";
import { FILES_OF_JOB } from "@/lib/files/shown-outputs";
import { JOB_FORWARDING } from "@/lib/forwarding/job-list";
import { JOB_REVISION } from "@/lib/forwarding/revision";
import { jobForwardingSchema } from "@/lib/forwarding/schemas";
import { JOB_ESTIMATE } from "@/lib/prices/estimate";
import { WATCH_STATE } from "./watch";

const { sql } = Prisma;

type Place = "csv" | "forward";

interface Field {
  /** Its type and description in the API. */
  schema: z.ZodType;
  /** Its value, from the rows `job` and `source`. */
  sql: Prisma.Sql;
  /** The query parameters that filter by it. */
  filters: readonly string[];
  /** Where it goes besides the API. */
  alsoIn: readonly Place[];
}

/** Every other column of `jobs` must have a field. */
type InternalColumn =
  | "sourceId"
  | "seq"
  | "eventKey"
  | "eventRank"
  | "outcomeKey"
  | "modelRank"
  | "detailsRead"
  | "searchText"
  | "urlMetadata"
  | "outputCount"
  | "expectedAt"
  | "outcomeArrivedAt";

export const viaSchema = z.enum(VIAS);

/**
 * A job's fields, in the API's order. The API's schema and the query that reads jobs are made from this table.
 * Each name in `filters` or `alsoIn` is a type error in the files that must handle it, until they do.
 */
export const JOB_FIELDS = {
  source: { schema: z.string(), sql: sql`source.slug`, filters: ["source"], alsoIn: ["csv", "forward"] },
  provider: { schema: z.string(), sql: sql`source.provider`, filters: [], alsoIn: ["csv", "forward"] },
  jobId: { schema: z.string(), sql: sql`job.job_id`, filters: ["q", "jobId"], alsoIn: ["csv", "forward"] },
  kind: { schema: z.string().nullable(), sql: sql`job.kind`, filters: [], alsoIn: [] },
  outcome: {
    schema: z.enum(OUTCOMES),
    sql: sql`job.outcome`,
    filters: ["outcome"],
    alsoIn: ["csv", "forward"],
  },
  rawEvent: {
    schema: z.string().nullable(),
    sql: sql`job.raw_event`,
    filters: ["rawEvent"],
    alsoIn: ["csv", "forward"],
  },
  via: { schema: viaSchema.nullable(), sql: sql`job.via`, filters: [], alsoIn: ["csv", "forward"] },
  degraded: {
    schema: z.boolean().describe("Completed, but the provider says that part of it is missing."),
    sql: sql`job.degraded`,
    filters: ["degraded"],
    alsoIn: ["csv", "forward"],
  },
  overflow: {
    schema: z.boolean().describe("The provider left the result out, and it has not been fetched."),
    sql: sql`job.overflow`,
    filters: ["overflow"],
    alsoIn: ["csv", "forward"],
  },
  conflicting: { schema: z.boolean(), sql: sql`job.conflicting`, filters: ["conflicting"], alsoIn: ["csv"] },
  test: { schema: z.boolean(), sql: sql`job.test`, filters: ["test"], alsoIn: ["csv", "forward"] },
  model: {
    schema: z.string().nullable(),
    sql: sql`job.model`,
    filters: ["model", "hasModel", "q"],
    alsoIn: ["csv", "forward"],
  },
  prompt: {
    schema: z.string().nullable().describe("Where the provider states it."),
    sql: sql`job.prompt`,
    filters: ["q"],
    alsoIn: ["csv", "forward"],
  },
  outputs: {
    schema: z.array(outputSchema),
    sql: sql`json_build_array(job.outputs, ${Prisma.raw(FILES_OF_JOB)})`,
    filters: ["files"],
    alsoIn: ["csv", "forward"],
  },
  error: {
    schema: jobErrorSchema.nullable(),
    sql: sql`job.error`,
    filters: ["error", "errorCategory", "hasError", "q"],
    alsoIn: ["csv", "forward"],
  },
  costUsd: {
    schema: z.number().nullable().describe("Null when unknown."),
    sql: sql`job.cost_usd::float8`,
    filters: ["hasCost"],
    alsoIn: ["csv", "forward"],
  },
  estimatedUsd: {
    schema: z
      .number()
      .nullable()
      .describe("Only while costUsd is null: your app's figure, or your price list's."),
    sql: sql`(${Prisma.raw(JOB_ESTIMATE)})::float8`,
    filters: [],
    alsoIn: ["csv", "forward"],
  },
  durationSeconds: {
    schema: z.number().nullable().describe("From submission to the end. Null when unknown."),
    sql: sql`job.duration_seconds`,
    filters: [],
    alsoIn: ["csv", "forward"],
  },
  queuedSeconds: {
    schema: z.number().nullable().describe("From submission to the start of work. Null when unknown."),
    sql: Prisma.raw(JOB_QUEUED_SECONDS),
    filters: [],
    alsoIn: ["csv", "forward"],
  },
  computeSeconds: {
    schema: z.number().nullable().describe("How long the model ran, where the provider states it."),
    sql: sql`job.compute_seconds::float8`,
    filters: [],
    alsoIn: [],
  },
  metadata: {
    schema: z
      .record(z.string(), z.unknown())
      .nullable()
      .describe("From the webhook URL's query, and what your app gave when it expected the job."),
    sql: sql`job.metadata::text`,
    filters: ["metadataKey", "metadataValue", "withoutMetadata", "q"],
    alsoIn: ["csv", "forward"],
  },
  duplicates: { schema: z.number(), sql: sql`job.duplicates`, filters: ["hasDuplicates"], alsoIn: ["csv"] },
  retries: {
    schema: z.number().describe("Deliveries rejected here. Attempts that never arrived cannot be known."),
    sql: sql`job.retries + coalesce((
      SELECT count FROM retry_claims WHERE (source_id, job_id) = (job.source_id, job.job_id)), 0)`,
    filters: ["hasRetries"],
    alsoIn: ["csv"],
  },
  watch: {
    schema: z.enum(["overdue", "given_up"]).nullable().describe("Set while a pending job is late."),
    sql: sql`CASE WHEN job.outcome = 'pending' THEN ${WATCH_STATE} END`,
    filters: ["watch"],
    alsoIn: [],
  },
  forwarding: {
    schema: jobForwardingSchema,
    sql: JOB_FORWARDING,
    filters: ["forwarding", "minAttempts"],
    alsoIn: ["csv"],
  },
  createdAt: {
    schema: isoTime.describe("When Landfall first heard of the job. Lists are in this order."),
    sql: isoText("job.created_at"),
    filters: ["from", "to"],
    alsoIn: ["csv"],
  },
  updatedAt: { schema: isoTime, sql: isoText("job.updated_at"), filters: [], alsoIn: [] },
  occurredAt: {
    schema: isoTime.nullable().describe("The provider's time for the event that the outcome comes from."),
    sql: isoText("job.occurred_at"),
    filters: [],
    alsoIn: ["csv"],
  },
  submittedAt: {
    schema: isoTime.nullable().describe("By the provider's time, or else that of POST /jobs."),
    sql: isoText("coalesce(job.submitted_at, job.expected_at)"),
    filters: [],
    alsoIn: [],
  },
  startedAt: { schema: isoTime.nullable(), sql: isoText("job.started_at"), filters: [], alsoIn: [] },
  endedAt: { schema: isoTime.nullable(), sql: isoText("job.ended_at"), filters: ["endedFrom"], alsoIn: [] },
  revision: {
    schema: z
      .int()
      .describe("Counts the job's changes. Of two forwards with one rank, the higher revision holds."),
    sql: Prisma.raw(JOB_REVISION),
    filters: [],
    alsoIn: ["forward"],
  },
  erasedAt: { schema: isoTime.nullable(), sql: isoText("job.erased_at"), filters: [], alsoIn: [] },
} as const satisfies Record<Exclude<keyof Prisma.JobModel, InternalColumn>, Field> & Record<string, Field>;

type Fields = typeof JOB_FIELDS;

export type FilterName = Fields[keyof Fields]["filters"][number];

export type FieldIn<Where extends Place> = {
  [Name in keyof Fields]: Where extends Fields[Name]["alsoIn"][number] ? Name : never;
}[keyof Fields];

export const jobSchema = z.object(
  Object.fromEntries(Object.entries(JOB_FIELDS).map(([name, { schema }]) => [name, schema])) as {
    -readonly [Name in keyof Fields]: Fields[Name]["schema"];
  },
);
