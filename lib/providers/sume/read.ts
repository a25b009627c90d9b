import { isValidJobId } from "../ids";
import { classify } from "../shared/classify";
import { meaningOf, readEvent } from "../shared/events";
import {
  type Fields,
  fieldsOf,
  listOf,
  readCost,
  readError,
  readName,
  readPrompt,
  readStageTime,
  readTime,
} from "../shared/fields";
import { MAX_OUTPUTS, readOutput } from "../shared/outputs";
import type { EventMeaning, JobDetails, JobError, JobFacts, Reading, ReadOutput } from "../types";

export const JOB_EVENTS = new Map<string, EventMeaning>([
  ["job.completed", "completed"],
  ["job.failed", "failed"],
  ["job.canceled", "canceled"],
]);

export const RUN_OUTCOMES = new Map<string, EventMeaning>([
  ["ok", "completed"],
  ["degraded", "degraded"],
  ["error", "failed"],
]);

/** Sume may list a video's poster ahead of the video. */
function readArtifacts(artifacts: unknown): ReadOutput[] {
  const outputs = listOf(artifacts)
    .slice(0, MAX_OUTPUTS)
    .flatMap((artifact): ReadOutput[] => {
      const { url, stage } = fieldsOf(artifact);
      const output = readOutput(url, artifact);
      if (!output) return [];
      return [stage === "poster" ? { ...output, role: "side" } : output];
    });
  return outputs.sort((a, b) => Number(a.role === "side") - Number(b.role === "side"));
}

function readFailure(error: unknown): JobError | null {
  const { public_reason, category, retryable } = fieldsOf(error);
  return classify(readError(error), { reason: public_reason, family: category, retryable });
}

/** Not `updated_at`, which moves on as the cost settles. */
export const finishTime = (record: Fields) =>
  readStageTime(record.completed_at) ?? readStageTime(record.canceled_at);

/** The details in a finished job's object, a run receipt or a webhook's payload. */
export function readDetails(record: Fields): JobDetails & Partial<JobFacts> {
  const usage = fieldsOf(record.usage_summary);
  return {
    model: readName(record.model),
    outputs: readArtifacts(record.artifacts ?? fieldsOf(record.result).artifacts),
    error: readFailure(record.error),
    // Until it is final, the captured amount is not the charge.
    costUsd: usage.final === true ? readCost(usage.captured_usd_cents, 100) : null,
    prompt: readPrompt(fieldsOf(record.input).prompt),
    submittedAt: readStageTime(record.created_at),
    startedAt: readStageTime(record.started_at),
    endedAt: finishTime(record),
  };
}

function readEnvelope(body: Fields, kind: string, dedupeKey: string) {
  const details = readDetails(fieldsOf(body.payload));
  return {
    ...details,
    kind,
    dedupeKey,
    occurredAt: readTime(body.created_at),
    model: details.model ?? readName(body.model),
    error: readFailure(body.error) ?? details.error,
    overflow: kind === "run" && body.payload === null,
  };
}

export function read(json: unknown): Reading {
  const body = fieldsOf(json);
  const isRun = (body.job_id ?? null) === null && (body.run_id !== undefined || body.outcome !== undefined);
  if (!isRun) {
    const claim = { name: body.event, id: body.job_id, meaning: meaningOf(JOB_EVENTS, body.event) };
    return readEvent(claim, (jobId) => readEnvelope(body, "job", jobId));
  }
  const claim = {
    name: readName(body.event) ?? body.outcome,
    id: body.run_id ?? body.request_id,
    meaning: meaningOf(RUN_OUTCOMES, body.outcome),
  };
  return readEvent(claim, (runId) =>
    readEnvelope(body, "run", isValidJobId(body.request_id) ? body.request_id : runId),
  );
}
