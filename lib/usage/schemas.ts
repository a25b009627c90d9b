import { z } from "zod";
import { commaList, flag, pageOf, word } from "@/lib/common/schemas";
import { jobFilterSchema, timeZoneInput } from "@/lib/jobs/filter-schema";
import { usdInput } from "@/lib/prices/amount";
import { BUILT_IN_GROUPS, groupNamed, MAX_GROUP_NAMES } from "./groups";

export const MAX_GROUPS = 20_000;

const NAMES = `${BUILT_IN_GROUPS.join(", ")} or metadata.KEY, such as metadata.customer`;

const groupName = z
  .string()
  .max(1000)
  .transform((text, context) => {
    const name = groupNamed(text);
    if (!name) context.addIssue(`must be ${NAMES}`);
    return name ?? z.NEVER;
  });

const LIMIT_RULE = `must be a whole number from 1 to ${MAX_GROUPS}`;

export const usageQuery = jobFilterSchema.safeExtend({
  by: commaList(groupName)
    .refine((names) => new Set(names).size <= MAX_GROUP_NAMES, `may name ${MAX_GROUP_NAMES} groups at most`)
    .optional()
    .describe(`Up to three, with commas between: ${NAMES}. With none, the one row is the total.`),
  timeZone: timeZoneInput.default("UTC").describe("Whose midnight starts a day or a month."),
  percentiles: flag
    .default(true)
    .describe("False leaves p50Seconds and p95Seconds null, which makes most reports much quicker."),
  format: word(["json", "csv"]).default("json"),
  bom: flag.default(false).describe("Starts a CSV with a byte order mark, by which spreadsheets know UTF-8."),
  limit: z.coerce
    .number(LIMIT_RULE)
    .int(LIMIT_RULE)
    .min(1, LIMIT_RULE)
    .max(MAX_GROUPS, LIMIT_RULE)
    .optional()
    .describe("Left out, every row comes at once."),
  cursor: z.string().optional(),
});
export type UsageQuery = Omit<z.output<typeof usageQuery>, "format" | "bom">;

export const usageFigures = z.object({
  jobs: z.int().describe("Test jobs count only under test=true."),
  completed: z.int(),
  failed: z.int(),
  canceled: z.int(),
  pending: z.int(),
  costUsd: z.number().describe("The sum of what providers reported."),
  estimatedUsd: z.number().describe("The sum of the estimates of jobs that have no cost."),
  costKnown: z.int().describe("Jobs with a cost."),
  costEstimated: z.int().describe("Jobs with an estimate."),
  costUnknown: z.int().describe("Jobs with neither. These three add up to jobs."),
  unpriced: z.int().describe("Of costUnknown, the completed jobs whose model has no price for them."),
  unmeasured: z
    .int()
    .describe("Of costUnknown, the jobs priced per output or second that state no such count."),
  p50Seconds: z
    .number()
    .nullable()
    .describe("Over durationSeconds. Null if no job has one, and under percentiles=false."),
  p95Seconds: z.number().nullable(),
});
export type UsageFigures = z.infer<typeof usageFigures>;

const usageRowSchema = z.object({
  group: z
    .record(z.string(), z.string().nullable())
    .describe("The row's value for each name in by. Null for the jobs that have none."),
  ...usageFigures.shape,
});
export type UsageRow = z.infer<typeof usageRowSchema>;

export const usageListSchema = pageOf(usageRowSchema);

export const spendLimitChange = z.strictObject({
  dailyUsd: usdInput.nullable().optional().describe("Null for no limit."),
  timeZone: timeZoneInput.optional().describe("Whose midnight starts the day."),
});
export type SpendLimitChange = z.output<typeof spendLimitChange>;

export const spendLimitSchema = z.object({
  dailyUsd: z.number().nullable(),
  timeZone: z.string(),
  today: usageFigures
    .pick({ costUsd: true, estimatedUsd: true, costUnknown: true })
    .extend({ day: z.string().describe("Such as 2027-01-31."), isOver: z.boolean() }),
});
export type SpendLimit = z.infer<typeof spendLimitSchema>;
