import { z } from "zod";
import { isoTime } from "@/lib/common/schemas";

const DAYS_RULE = "must be a whole number of days from 1 to 36500, or null to keep for ever";
const days = z.int(DAYS_RULE).min(1, DAYS_RULE).max(36_500, DAYS_RULE).nullable();

const ages = z.strictObject({
  bodyDays: days.describe("Bodies, URL queries and prompts older than this are removed. Null keeps them."),
  jobDays: days.describe(
    "Jobs with no news for this long are removed, with their deliveries. Null keeps them.",
  ),
  fileDays: days.describe(
    "Files that have been kept this long are removed. Null keeps them as long as their job.",
  ),
});
export type Ages = z.infer<typeof ages>;
export const agesChange = ages.partial().extend({
  mayShorten: z
    .array(ages.keyof())
    .optional()
    .describe("If given, a change that would shorten any other age is refused with a 409."),
});
export type AgesChange = z.infer<typeof agesChange>;

export const retentionSchema = ages.extend({
  prunedAt: isoTime.nullable().describe("When pruning last caught up with these ages."),
  heldJobs: z.number().describe("Jobs that are due, but still needed. The count stops at 10,000."),
  disk: z.object({
    bytes: z.number().describe("The whole database, without its write-ahead log."),
    parts: z.array(z.object({ name: z.string(), bytes: z.number() })),
  }),
  files: z
    .object({ count: z.number(), bytes: z.number() })
    .describe("The kept files, without their thumbnails."),
});
export type RetentionView = z.infer<typeof retentionSchema>;

export const erasureSchema = z.object({
  state: z
    .enum(["none", "waiting", "erased"])
    .describe(
      "It is waiting while an undelivered forward needs some content, until its files have left the store, and for a moment after more arrives.",
    ),
  erasedAt: isoTime.nullable(),
});
export type Erasure = z.infer<typeof erasureSchema>;

export const erasePreviewSchema = z.object({
  jobs: z.int().describe("The jobs that would be erased, with those that already are."),
  alreadyErased: z.int(),
  awaitingForwards: z.int().describe("Jobs whose erasure would wait for an undelivered forward."),
  unfinished: z.int().describe("Pending jobs. Their outcome would be forwarded without their metadata."),
  files: z.int().describe("The jobs' kept files."),
  deliveries: z
    .int()
    .describe("Other rejected and unrecognized deliveries, whose URL has the filter's metadata."),
  filter: z
    .record(z.string(), z.union([z.string(), z.array(z.string())]))
    .nullable()
    .describe(
      "The filter as it was read, up to the present. Start with this to erase only what was counted.",
    ),
});
export type ErasePreview = z.infer<typeof erasePreviewSchema>;
