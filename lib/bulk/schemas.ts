import { z } from "zod";
import { isoTime, pageQuery, word } from "@/lib/common/schemas";

export const BULK_STATES = ["running", "done", "canceled", "failed"] as const;

export const bulkRunSchema = z.object({
  id: z.uuid(),
  kind: z.string(),
  label: z.string(),
  state: z
    .enum(BULK_STATES)
    .describe("done: it has been through every row. Its report says what came of them."),
  total: z.int().describe("As counted beforehand."),
  done: z.int(),
  tallies: z.record(z.string(), z.int()).describe("How many rows had each result."),
  waitingUntil: isoTime.nullable().describe("Set while it waits, as for a provider's rate limit."),
  error: z.string().nullable(),
  requestedBy: z.string(),
  createdAt: isoTime,
  finishedAt: isoTime.nullable(),
});
export type BulkRunView = z.output<typeof bulkRunSchema>;

export const bulkReportSchema = z.object({
  results: z.array(
    z.object({
      result: z
        .string()
        .describe("As things stand now, such as arrived, nothing_came, delivered or retrying."),
      count: z.int(),
      jobs: z
        .array(z.object({ source: z.string(), jobId: z.string(), message: z.string().nullable() }))
        .describe("The first 100, unless the result is a success."),
    }),
  ),
});
export type BulkReport = z.output<typeof bulkReportSchema>;

export const bulkParams = z.object({ id: z.string() });
export const bulkQuery = pageQuery.extend({ state: word(BULK_STATES).optional() });
