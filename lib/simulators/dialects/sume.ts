import { randomUUID } from "node:crypto";
import { MEDIA_TYPES } from "../media";
import type { Cause, Dialect, Reply, RouteCall, SimulatedJob, World } from "../types";
import { hmacHex, newestFirst, randomHex, startOf, succeeded } from "./shared";

const ERROR_CODES: Record<number, string> = {
  400: "unknown_parameter",
  401: "unauthorized",
  403: "insufficient_scope",
  404: "not_found",
  409: "job_not_completed",
  429: "rate_limited",
  503: "database_busy",
};

/** Sume shows only the first two for a job. The others borrow the codes of its API's own errors. */
const FAILURES: Record<Cause, { code: string; public_reason?: string; retryable: boolean }> = {
  content_policy: { code: "generation_rejected", public_reason: "content_policy_rejected", retryable: false },
  invalid_input: { code: "generation_rejected", retryable: false },
  rate_limited: { code: "rate_limited", retryable: true },
  billing: { code: "insufficient_funds", retryable: false },
  timeout: { code: "internal_error", public_reason: "generation_timeout", retryable: true },
  provider_error: { code: "internal_error", retryable: true },
};

function errorBody(status: number, message: string) {
  return {
    error: { code: ERROR_CODES[status] ?? "internal_error", message, request_id: `req_${randomHex(12)}` },
  };
}

function statusOf(job: SimulatedJob): string {
  if (job.ending === null) return "processing";
  if (succeeded(job)) return "completed";
  return job.ending === "canceled" ? "canceled" : "failed";
}

function errorOf(job: SimulatedJob) {
  if (job.ending === null || succeeded(job)) return null;
  if (job.ending === "canceled") return { code: "canceled", message: "Stopped on request." };
  const failure = FAILURES[job.cause ?? "invalid_input"];
  return { ...failure, message: job.error, next_action: failure.retryable ? "retry_later" : "fix_input" };
}

function artifactsOf(job: SimulatedJob, world: World) {
  if (!succeeded(job)) return [];
  const { contentType } = MEDIA_TYPES[job.media];
  const url = world.mediaUrl({ ...job, media: "image" });
  const poster = {
    id: `artf_p${job.id.slice(-8)}`,
    type: "image",
    stage: "poster",
    url,
    content_type: "image/png",
  };
  return [
    ...(job.hasPoster ? [poster] : []),
    { id: `artf_${job.id.slice(-8)}`, type: job.media, url: world.mediaUrl(job), content_type: contentType },
  ];
}

function recordOf(job: SimulatedJob, world: World) {
  const final = job.ending !== null && job.costFinal;
  const cents = Math.ceil(Number((job.costUsd * 100).toFixed(6)));
  return {
    id: job.id,
    type: `${job.media}_generation`,
    status: statusOf(job),
    model: job.model,
    communication_mode: job.webhookUrl === null ? "async" : "webhook",
    webhook_delivery: job.webhookUrl && (world.showsWebhookUrls ? { url: job.webhookUrl } : {}),
    created_at: job.createdAt,
    updated_at: job.finishedAt ?? job.createdAt,
    started_at: startOf(job),
    completed_at: job.ending === "canceled" ? null : job.finishedAt,
    canceled_at: job.ending === "canceled" ? job.finishedAt : null,
    input: { prompt: job.prompt },
    result: succeeded(job) ? { artifacts: artifactsOf(job, world) } : null,
    error: errorOf(job),
    usage_summary: job.usageMissing
      ? null
      : {
          status: final ? (succeeded(job) ? "captured" : "refunded") : "reserved",
          final,
          reserved_usd_cents: cents,
          captured_usd_cents: final && succeeded(job) ? cents : 0,
          refunded_usd_cents: final && !succeeded(job) ? cents : 0,
        },
  };
}

function runOutcome(run: SimulatedJob): string | null {
  if (run.ending === null) return null;
  if (run.ending === "degraded") return "degraded";
  return succeeded(run) ? "ok" : "error";
}

/** Sume does not document a receipt's fields, nor a run's event name, so these follow its job object. */
function receiptOf(run: SimulatedJob, world: World, requestId: string) {
  const { id, status, model, created_at, completed_at, input, result, error, usage_summary } = recordOf(
    run,
    world,
  );
  return {
    id,
    request_id: requestId,
    status,
    outcome: runOutcome(run),
    model,
    created_at,
    completed_at,
    input,
    result,
    error,
    usage_summary,
  };
}

function list({ world, url }: RouteCall): Reply {
  const unknown = [...url.searchParams.keys()].find(
    (key) => !["limit", "status", "type", "starting_after"].includes(key),
  );
  const limit = Number(url.searchParams.get("limit") ?? 20);
  if (unknown || !(limit >= 1 && limit <= 100)) {
    return { status: 400, json: errorBody(400, `Bad parameter: ${unknown ?? "limit"}`) };
  }
  const status = url.searchParams.get("status");
  const jobs = newestFirst(world.jobs.values(), "job").filter(
    (job) => status === null || statusOf(job) === status,
  );
  const start = jobs.findIndex((job) => job.id === url.searchParams.get("starting_after")) + 1;
  const page = jobs.slice(start, start + limit);
  const nextCursor = start + limit < jobs.length ? page.at(-1)?.id : undefined;
  return { json: { data: { jobs: page.map((job) => recordOf(job, world)), next_cursor: nextCursor } } };
}

function progress(job: SimulatedJob): Reply {
  const terminal = job.ending !== null;
  const status = statusOf(job);
  const data = {
    request_id: job.id,
    job_id: job.id,
    status: terminal ? status.toUpperCase() : "IN_PROGRESS",
    sume_status: status,
    terminal,
    result_ready: succeeded(job),
    next_poll_after_seconds: terminal ? null : 1,
  };
  return { json: { data } };
}

function redeliver(job: SimulatedJob, { world }: RouteCall): Reply {
  if (job.ending === null) return { status: 409, json: errorBody(409, "The job has not finished.") };
  if (job.webhookUrl === null) return { status: 409, json: errorBody(409, "The job has no webhook URL.") };
  world.redeliver(job);
  return { json: { data: { job_id: job.id } } };
}

export const sume: Dialect = {
  defaults: { kind: "job", model: "gpt-image-2", media: "image" },
  api: { keyPrefix: "sume_live_", scheme: "Bearer", errorBody },
  newId: (kind) => `${kind}_${randomUUID()}`,
  newSecret: () => `whsec_${randomHex(40)}`,

  sign: (body, { secret, timestamp }) => ({
    "x-sume-webhook-timestamp": timestamp,
    "x-sume-webhook-signature": `sume-v1=${hmacHex(secret, `${timestamp}.`, body)}`,
  }),

  webhookBody(job, world) {
    const status = succeeded(job) ? "OK" : "ERROR";
    if (job.kind === "run") {
      const ids = { request_id: job.id, run_id: job.id };
      const payload = job.overflow ? null : receiptOf(job, world, job.id);
      return {
        event: "format.run.terminal",
        ...ids,
        created_at: job.finishedAt,
        status,
        outcome: runOutcome(job),
        payload,
      };
    }
    const result = succeeded(job)
      ? { payload: { artifacts: artifactsOf(job, world) } }
      : { error: errorOf(job) };
    return { event: `job.${statusOf(job)}`, request_id: job.id, job_id: job.id, status, ...result };
  },

  routes: [
    { path: /^\/v1\/jobs$/, reply: list },
    { jobPath: /^\/v1\/jobs\/([^/]+)\/status$/, kind: "job", reply: progress },
    {
      jobPath: /^\/v1\/jobs\/([^/]+)$/,
      kind: "job",
      reply: (job: SimulatedJob, { world }: RouteCall) => ({ json: { data: { job: recordOf(job, world) } } }),
    },
    {
      jobPath: /^\/v1\/format-runs\/([^/]+)$/,
      kind: "run",
      reply: (run: SimulatedJob, { world }: RouteCall) => ({
        json: { data: receiptOf(run, world, `req_${randomHex(12)}`) },
      }),
    },
    { method: "POST", jobPath: /^\/v1\/jobs\/([^/]+)\/webhook\/redeliver$/, kind: "job", reply: redeliver },
    {
      method: "POST",
      jobPath: /^\/v1\/format-runs\/([^/]+)\/webhook\/redeliver$/,
      kind: "run",
      reply: redeliver,
    },
  ],
};
