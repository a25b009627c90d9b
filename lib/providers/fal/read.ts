import { terminalKey } from "../ids";
import { classify } from "../shared/classify";
import { degradedBy, meaningOf, readEvent } from "../shared/events";
import { type Fields, fieldsOf, listOf, readError, readName, readPrompt } from "../shared/fields";
import { findOutputs } from "../shared/outputs";
import type { EventMeaning, JobError, Reading } from "../types";

const MAX_PROBLEMS = 10;
const MAX_FIELD_DEPTH = 10;
const CANCELED_STATUS = 499;
const QUOTED_STATUS = /^\w+ status code:? (\d{3})\b/i;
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

/** Many image models repeat the prompt in their result, and a refusal may echo it with the input. */
export function promptIn(result: unknown): string | null {
  const { prompt, detail } = fieldsOf(result);
  const echoed = listOf(detail)
    .slice(0, MAX_PROBLEMS)
    .map(fieldsOf)
    .map(({ loc, input }) =>
      typeof input === "string" && fieldName(loc) === "prompt" ? input : fieldsOf(input).prompt,
    );
  return [prompt, ...echoed].map(readPrompt).find(Boolean) ?? null;
}

/**
 * How a request ended that did not succeed. fal's summary, in a webhook or a status, says little more than the
 * model's status code; the cause is in the result.
 */
export function readFailure(
  summary: Fields,
  result: unknown,
  { modelStatus, retryable }: { modelStatus?: number; retryable?: boolean } = {},
): { meaning: EventMeaning; error: JobError | null } {
  const { detail, error_type } = fieldsOf(result);
  const problems = listOf(detail).slice(0, MAX_PROBLEMS).map(fieldsOf);
  const stated = readError(summary.error)?.message;
  const cause = problems.map(describeProblem).filter(Boolean).join("; ") || readError(detail)?.message;
  const code = readName(error_type) ?? readName(summary.error_type) ?? readName(problems[0]?.type);
  const message =
    [...new Set([stated, cause].filter(Boolean))].join(": ") ||
    (modelStatus && `The model answered ${modelStatus}.`);
  const quotedStatus = Number(QUOTED_STATUS.exec(stated ?? "")?.[1]);
  const wasCanceled = [modelStatus, quotedStatus].includes(CANCELED_STATUS) || CANCELED_TYPES.has(code);
  return {
    meaning: wasCanceled ? "canceled" : "failed",
    error: classify(readError({ message, code }), { family: modelStatus ?? quotedStatus, retryable }),
  };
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
    prompt: promptIn(body.payload),
  }));
}
