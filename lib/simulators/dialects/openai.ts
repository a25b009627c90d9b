import { fileReply } from "../media";
import type { Cause, Dialect, Ending, Reply, RouteCall, SimulatedJob } from "../types";
import { randomHex, requestCounts, seconds, standardSigning, startOf } from "./shared";

const ID_PREFIXES: Record<string, string> = {
  response: "resp_",
  batch: "batch_",
  "fine_tuning.job": "ftjob-",
  "eval.run": "evalrun_",
};

const ERROR_CODES: Record<Cause, string> = {
  content_policy: "image_content_policy_violation",
  invalid_input: "invalid_image",
  rate_limited: "rate_limit_exceeded",
  billing: "insufficient_quota",
  timeout: "vector_store_timeout",
  provider_error: "server_error",
};

function statusOf({ kind, ending }: SimulatedJob): string {
  if (ending === null) return kind === "fine_tuning.job" ? "running" : "in_progress";
  const success = kind === "response" || kind === "batch" ? "completed" : "succeeded";
  const statuses: Record<Ending, string> = {
    completed: success,
    degraded: kind === "response" ? "incomplete" : success,
    failed: "failed",
    canceled: kind === "eval.run" ? "canceled" : "cancelled",
    expired: kind === "batch" ? "expired" : "failed",
  };
  return statuses[ending];
}

/** Requests that succeeded go to one file and those that failed to another. */
function batchFields(job: SimulatedJob) {
  const counts = requestCounts(job);
  return {
    request_counts: counts,
    output_file_id: counts.completed > 0 ? `file-${job.id}` : null,
    error_file_id: counts.failed > 0 ? `file-errors-${job.id}` : null,
    in_progress_at: seconds(startOf(job)),
    expires_at: seconds(job.createdAt) + 24 * 3600,
  };
}

/** A response has an end only if it completed. */
function endOf(job: SimulatedJob) {
  if (!job.finishedAt || (job.kind === "response" && job.ending !== "completed")) return {};
  return {
    [job.kind === "fine_tuning.job" ? "finished_at" : `${statusOf(job)}_at`]: seconds(job.finishedAt),
  };
}

function poll(job: SimulatedJob): Reply {
  const status = statusOf(job);
  const error =
    status === "failed" ? { code: ERROR_CODES[job.cause ?? "provider_error"], message: job.error } : null;
  const ofKind =
    job.kind === "batch"
      ? { errors: error && { data: [error] }, ...batchFields(job) }
      : { error, incomplete_details: status === "incomplete" ? { reason: "max_output_tokens" } : null };
  return {
    json: {
      id: job.id,
      object: job.kind,
      status,
      model: job.model,
      created_at: seconds(job.createdAt),
      ...endOf(job),
      ...ofKind,
    },
  };
}

function download(job: SimulatedJob, { headers }: RouteCall): Reply {
  const line = JSON.stringify({ custom_id: job.prompt, response: { status_code: 200 } });
  return fileReply(Buffer.from(`${line}\n`), "application/octet-stream", headers.range);
}

export const openai: Dialect = {
  defaults: { kind: "response", model: "gpt-5", media: "image" },
  api: {
    keyPrefix: "sk-proj-",
    scheme: "Bearer",
    errorBody: (_status, message) => ({ error: { message, type: "invalid_request_error", code: null } }),
  },
  newId: (kind) => `${ID_PREFIXES[kind]}${randomHex(32)}`,
  ...standardSigning,

  webhookBody: (job) => ({
    id: `evt_${job.id.slice(-24)}`,
    object: "event",
    created_at: seconds(job.finishedAt ?? job.createdAt),
    type: `${job.kind}.${statusOf(job)}`,
    data: { id: job.id },
  }),

  routes: [
    { jobPath: /^\/v1\/responses\/([^/]+)$/, kind: "response", reply: poll },
    { jobPath: /^\/v1\/batches\/([^/]+)$/, kind: "batch", reply: poll },
    { jobPath: /^\/v1\/fine_tuning\/jobs\/([^/]+)$/, kind: "fine_tuning.job", reply: poll },
    { jobPath: /^\/v1\/files\/file-([^/]+)\/content$/, kind: "batch", reply: download },
  ],
};
