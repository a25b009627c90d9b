import type { JobError } from "../types";
import { type Fields, fieldsOf, readAmount, readName } from "./fields";

export const REQUESTS_FAILED = "requests_failed";

/** A batch is "completed" once it has run, even if every request in it failed. Null when none did. */
export function readFailedRequests(batch: Fields): JobError | null {
  const counts = fieldsOf(batch.request_counts);
  const failed = readAmount(counts.failed);
  const total = readAmount(counts.total);
  const errorFile = readName(batch.error_file_id);
  if (!(failed ?? errorFile)) return null;
  const share = failed && total ? `${failed} of ${total}` : (failed ?? "Some");
  const where = errorFile ? ` Their errors are in ${errorFile}.` : "";
  return {
    message: `${share} ${total === 1 ? "request" : "requests"} failed.${where}`,
    code: REQUESTS_FAILED,
  };
}
