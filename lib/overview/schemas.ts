import { z } from "zod";
import { flag, isoTime } from "@/lib/common/schemas";
import { outcomeCountsSchema } from "@/lib/jobs/schemas";

const tallySchema = outcomeCountsSchema.extend({
  jobs: z.number(),
  successRate: z
    .number()
    .nullable()
    .describe("Completed, as a share of completed and failed; null with neither."),
  spendUsd: z.number().nullable().describe("Over the jobs whose cost is known; null if none is."),
  unknownCost: z.number().describe("How many jobs have no known cost."),
  costEstimated: z.number().describe("Of unknownCost, the jobs that have an estimate."),
  estimatedUsd: z.number().nullable().describe("The sum of those estimates; null if there is none."),
  unpriced: z.number().describe("Of unknownCost, the completed jobs whose model has no price for them."),
});
export type Tally = z.infer<typeof tallySchema>;

export const overviewSchema = z.object({
  total: tallySchema,
  sources: z.array(tallySchema.extend({ source: z.string() })),
  models: z
    .array(
      tallySchema.extend({
        model: z.string().nullable(),
        unpricedSources: z.array(z.string()).describe("The sources of its unpriced jobs."),
      }),
    )
    .describe("The most used first."),
  errors: z
    .array(z.object({ error: z.string(), jobs: z.number() }))
    .describe("The ten commonest among failed jobs, with * in place of ids."),
});
export type Overview = z.infer<typeof overviewSchema>;

export const concernSchema = z.object({
  id: z.string().describe("Stays the same while the problem lasts."),
  kind: z.enum([
    "alert",
    "lost_files",
    "dead_forwards",
    "provider_api",
    "given_up",
    "missed",
    "missed_search",
    "feed_stalled",
    "rejected",
    "overdue",
    "unrecognized",
  ]),
  title: z.string(),
  detail: z.string().nullable(),
  path: z.string().describe("The page that shows its rows."),
  at: isoTime.nullable(),
  dismissed: z.literal(true).optional().describe("Only with includeDismissed."),
});
export type Concern = z.infer<typeof concernSchema>;

export const concernQuery = z.object({
  includeDismissed: flag
    .default(false)
    .describe("Also lists dismissed items whose problem remains, apart from counts of deliveries."),
});
export const concernParams = z.object({
  id: z.string().regex(/^[a-z_]+:\d+$/, "must be the id of an item, such as rejected:1"),
});
export const dismissalSchema = z.object({
  dismissed: z.boolean().describe("False if it was not listed, as when it has been mended or dismissed."),
});
