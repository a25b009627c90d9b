import { z } from "zod";
import { commaList, flag, pageQuery, repeatable, timeInput, word } from "@/lib/common/schemas";
import { ERROR_CATEGORIES, OUTCOMES } from "@/lib/common/words";
import { FILE_FILTERS } from "@/lib/files/job-list";
import { forwardingFilterFields } from "@/lib/forwarding/schemas";
import type { FilterName } from "./fields";
import { MAX_FILTER_TEXT, MAX_FILTER_VALUES } from "./metadata-pairs";

export const LATEST_TIME = Date.UTC(9000, 0);

/** Postgres and JavaScript disagree about the years at either end, where there are no jobs anyway. */
const boundary = timeInput.transform((time) => new Date(Math.min(Math.max(time.getTime(), 0), LATEST_TIME)));

const value = z.string().trim().min(1).max(MAX_FILTER_TEXT);
const text = (description: string) => value.optional().describe(description);
const texts = (description: string) => repeatable(value, MAX_FILTER_VALUES).optional().describe(description);

const timeRangeFields = {
  from: boundary.optional().describe("Jobs that Landfall first heard of at or after this time."),
  to: boundary.optional().describe("Jobs that Landfall first heard of before this time."),
};

const isInOrder = ({ from, to }: { from?: unknown; to?: unknown }) =>
  !(from instanceof Date && to instanceof Date) || from <= to;
const ORDER_RULE = "from must not be later than to.";

export const hasWholePairs = (filter: { metadataKey?: string[]; metadataValue?: string[] }) =>
  filter.metadataKey?.length === filter.metadataValue?.length;
export const PAIRS_RULE = "Give metadataKey and metadataValue together, one value for each key.";

export const timeRangeSchema = z.strictObject(timeRangeFields).refine(isInOrder, ORDER_RULE);

/** Strict, since a misspelt filter would otherwise match every job. Its values are a query string's. */
export const jobFilterSchema = z
  .strictObject({
    source: commaList(z.string().toLowerCase()).optional().describe("Slugs, with commas between."),
    outcome: commaList(word(OUTCOMES)).optional().describe("Outcomes, with commas between."),
    q: text(
      "Part of an id, model, prompt, error or metadata value, in any letter case. A key:value that some job has in its metadata matches exactly that.",
    ),
    jobId: text("The job's id, exactly, in any source."),
    rawEvent: texts("The provider's event name, exactly. Repeat it to match any of several."),
    model: texts("The model, exactly. Repeat it to match any of several."),
    error: text("One of the overview's commonest errors, exactly."),
    errorCategory: word(ERROR_CATEGORIES).optional(),
    ...timeRangeFields,
    endedFrom: boundary
      .optional()
      .describe(
        "Jobs that ended at or after this time, as model health counts them. It reaches back a week at most.",
      ),
    degraded: flag.optional(),
    overflow: flag.optional(),
    conflicting: flag.optional(),
    test: flag.optional(),
    hasDuplicates: flag.optional(),
    hasRetries: flag.optional(),
    hasModel: flag.optional(),
    hasCost: flag.optional(),
    hasError: flag.optional(),
    watch: word(["overdue", "given_up"]).optional().describe("Pending jobs that are late."),
    files: word(FILE_FILTERS)
      .optional()
      .describe("Jobs with a file that is lost, or that waits to be copied."),
    metadataKey: texts(
      "A top-level key of the job's metadata. Each needs a metadataValue, and all must match.",
    ),
    metadataValue: texts("The text, number or boolean under the metadataKey in the same position."),
    withoutMetadata: texts("A top-level key under which the job has no text, number or boolean."),
    ...forwardingFilterFields,
  } satisfies Record<FilterName, z.ZodType>)
  .refine(hasWholePairs, PAIRS_RULE)
  .refine(isInOrder, ORDER_RULE);

export type JobFilter = z.output<typeof jobFilterSchema>;

export const jobListQuery = jobFilterSchema.safeExtend(pageQuery.shape);

export const exportQuery = jobFilterSchema.safeExtend({
  format: word(["csv", "jsonl"]).default("csv"),
  bom: flag.default(false).describe("Starts a CSV with a byte order mark, by which spreadsheets know UTF-8."),
  metadataColumn: texts(
    "A metadata key that gets a column of its own, at the end of a CSV. It may be repeated.",
  ),
});

export const metadataValuesQuery = z.strictObject({
  key: text("Only this key's values. Letter case makes no difference."),
  q: text("Part of the value, in any letter case."),
});

function isTimeZone(name: string): boolean {
  try {
    return Boolean(new Intl.DateTimeFormat("en", { timeZone: name }));
  } catch {
    return false;
  }
}

export const timeZoneInput = z
  .string()
  .trim()
  .refine(isTimeZone, "must be a time zone's name, such as Europe/Paris");

export const histogramQuery = jobFilterSchema.safeExtend({ timeZone: timeZoneInput.default("UTC") });
