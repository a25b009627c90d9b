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

const RESULTS = [
  "How the jobs stand now.",
  "A redelivery is waiting, then arrived, rejected, nothing_came or failed.",
  "A poll is polled, unfinished or failed.",
  "A resend is waiting, paused or behind_failures, then delivered, retrying or dead.",
  "An erasure is awaits_forward, finishing or files_in_store, then erased; or it is already_erased or no_such_job.",
  "deliveries_erased counts the erased deliveries that had no job.",
  "Jobs after the first 1,000 stay requested, queued or erasing.",
].join(" ");

export const bulkReportSchema = z.object({
  results: z.array(
    z.object({
      result: z.string().describe(RESULTS),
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
