import { terminalKey } from "../ids";
import { meaningOf, readEvent } from "../shared/events";
import { fieldsOf, listOf, readError, readName } from "../shared/fields";
import { findOutputs } from "../shared/outputs";
import type { EventMeaning, JobError, Reading } from "../types";

const MAX_PROBLEMS = 10;

export const STATUSES = new Map<string, EventMeaning>([
  ["OK", "completed"],
  ["ERROR", "failed"],
]);

/** fal's summary says little more than a status code; the cause is in the result's `detail`. */
export function readFailure(summary: unknown, result: unknown): JobError | null {
  const { detail } = fieldsOf(result);
  const problems = listOf(detail).slice(0, MAX_PROBLEMS).map(fieldsOf);
  const causes = problems.map((problem) => {
    const field = readName(listOf(problem.loc).at(-1));
    const message = readError(problem.msg)?.message;
    return message && field && field !== "body" ? `${field}: ${message}` : message;
  });
  const cause = causes.filter(Boolean).join("; ") || readError(detail)?.message;
  const parts = new Set([readError(summary)?.message, cause].filter(Boolean));
  return readError({ message: [...parts].join(": "), code: problems[0]?.type });
}

export function read(json: unknown): Reading {
  const body = fieldsOf(json);
  const stated = meaningOf(STATUSES, body.status);
  const payloadError = readError(body.payload_error);
  const meaning = stated === "completed" && payloadError ? "degraded" : stated;
  return readEvent({ name: body.status, id: body.request_id, meaning }, (jobId, status) => ({
    kind: "request",
    dedupeKey: terminalKey(jobId, status),
    // The links in a failure's payload are documentation and echoed inputs.
    outputs: stated === "failed" ? [] : findOutputs(body.payload),
    error: stated === "failed" ? readFailure(body.error, body.payload) : payloadError,
  }));
}
