import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";
import { ERROR_CATEGORIES } from "@/lib/common/words";

/** The most pressing first. */
export const STATUSES = [
  "failing",
  "more_failures",
  "slow",
  "recovered",
  "normal",
  "new",
  "few_jobs",
  "idle",
] as const;
export type Status = (typeof STATUSES)[number];

const seconds = z.number().nullable().describe("Over the timed jobs, to within 9%. Null if there are none.");

const figuresSchema = z.object({
  jobs: z.number().describe("Those that completed or failed, tests aside."),
  failed: z.number(),
  failureRate: z.number().nullable(),
  commonestError: z.enum(ERROR_CATEGORIES).nullable(),
  timed: z.number().describe("Completed jobs whose duration is known."),
  p50Seconds: seconds,
  p95Seconds: seconds,
});
export type Figures = z.infer<typeof figuresSchema>;

const modelHealthSchema = z.object({
  source: z.string(),
  model: z.string().nullable().describe("Null for the source's jobs that have none."),
  status: z
    .enum(STATUSES)
    .describe(
      "failing: it has a model_failing alert. more_failures, slow: at least 1.5 times the usual, beyond chance. recovered: its alert cleared in the last 15 minutes. new: it has no usual figures yet. few_jobs: under ten jobs.",
    ),
  slow: z.boolean().describe("Also true where the status tells of something worse."),
  now: figuresSchema.describe("Jobs that ended in the last 15 minutes."),
  usual: figuresSchema.nullable().describe("The week before that, without outages. Null under 20 jobs."),
  failingSince: isoTime.nullable().describe("When its open alert started."),
});
export type ModelHealth = z.infer<typeof modelHealthSchema>;

export const healthSchema = z.object({
  models: z.array(modelHealthSchema).describe("Up to 200, those in trouble first."),
  leftOut: z.number().describe("How many more models there are."),
});
export type Health = z.infer<typeof healthSchema>;
