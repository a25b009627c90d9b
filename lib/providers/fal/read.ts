import { terminalKey } from "../ids";
import { degradedBy, meaningOf, readEvent } from "../shared/events";
import { type Fields, fieldsOf, listOf, readError, readName } from "../shared/fields";
import { findOutputs } from "../shared/outputs";
import type { EventMeaning, JobError, Reading } from "../types";

const MAX_PROBLEMS = 10;
const MAX_FIELD_DEPTH = 10;
const CANCELED_STATUS = 499;
const QUOTES_CANCELED_STATUS = /^\w+ status code:? 499\b/i;
const CANCELED_TYPES = new Set<string | null>(["client_cancelled", "client_disconnected"]);

export const STATUSES = new Map<string, EventMeaning>([
  ["OK", "completed"],
  ["ERROR", "failed"],
]);

/** `["body", "loras", 0, "path"]` is `loras[0].path`. */
function fieldName(location: unknown): string | null {
  const steps = listOf(location).slice(0, MAX_FIELD_DEPTH);
  const path = (steps[0] === "body" ? steps.slice(1) : steps)
    .map((step) => (typeof step === "number" ? `[${step}]` : `.${readName(step) ?? ""}`))
    .join("");
  return readName(path.replace(/^\./, ""));
}

function describeProblem({ loc, msg }: Fields): string | undefined {
  const field = fieldName(loc);
  const message = readError(msg)?.message;
  return message && field ? `${field}: ${message}` : message;
}

/**
 * How a request ended that did not succeed. fal's summary, in a webhook or a status, says little more than the
 * model's status code; the cause is in the result.
 */
export function readFailure(
  summary: Fields,
  result: unknown,
  modelStatus?: number,
): { meaning: EventMeaning; error: JobError | null } {
  const { detail, error_type } = fieldsOf(result);
  const problems = listOf(detail).slice(0, MAX_PROBLEMS).map(fieldsOf);
  const stated = readError(summary.error)?.message;
  const cause = problems.map(describeProblem).filter(Boolean).join("; ") || readError(detail)?.message;
  const code = readName(error_type) ?? readName(summary.error_type) ?? readName(problems[0]?.type);
  const message =
    [...new Set([stated, cause].filter(Boolean))].join(": ") ||
    (modelStatus && `The model answered ${modelStatus}.`);
  const wasCanceled =
    modelStatus === CANCELED_STATUS || QUOTES_CANCELED_STATUS.test(stated ?? "") || CANCELED_TYPES.has(code);
  return { meaning: wasCanceled ? "canceled" : "failed", error: readError({ message, code }) };
}

export function read(json: unknown): Reading {
  const body = fieldsOf(json);
  const stated = meaningOf(STATUSES, body.status);
  const payloadError = readError(body.payload_error);
  const { meaning, error } =
    stated === "failed"
      ? readFailure(body, body.payload)
      : { meaning: stated && degradedBy(payloadError, stated), error: payloadError };
  return readEvent({ name: body.status, id: body.request_id, meaning }, (jobId, status) => ({
    kind: "request",
    dedupeKey: terminalKey(jobId, status),
    // The links in a failure's payload are documentation and echoed inputs.
    outputs: stated === "failed" ? [] : findOutputs(body.payload),
    error,
  }));
}
