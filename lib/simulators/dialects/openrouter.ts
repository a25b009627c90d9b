import { mediaReply } from "../media";
import type { Dialect, RouteCall, SimulatedJob, World } from "../types";
import { hmacHex, randomHex, requestCounts, seconds, succeeded } from "./shared";

const LINK_LIFETIME_SECONDS = 24 * 3600;

const errorBody = (code: number, message: string) => ({ error: { code, message } });

function statusOf(job: SimulatedJob): string {
  if (job.ending === null) return "in_progress";
  if (succeeded(job)) return "completed";
  return job.ending === "canceled" ? "cancelled" : job.ending;
}

function resultOf(job: SimulatedJob, world: World) {
  if (job.finishedAt === null) return {};
  if (job.ending === "canceled") return { error: "Stopped early" };
  if (!succeeded(job)) return { error: job.ending === "expired" ? "Ran out of time" : job.error };
  const usage = { cost: job.costFinal ? job.costUsd : null, is_byok: false };
  if (job.kind === "batch") return { usage };
  const { linkRenewedAt } = job;
  return {
    urls: [world.mediaUrl(job) + (linkRenewedAt ? `?signed=${seconds(linkRenewedAt)}` : "")],
    expires_at: seconds(linkRenewedAt ?? job.finishedAt) + LINK_LIFETIME_SECONDS,
    unsigned_urls: [`/api/v1/videos/${encodeURIComponent(job.id)}/content?index=0`],
    usage,
  };
}

const batchFields = (job: SimulatedJob) => ({
  model: job.model,
  created_at: seconds(job.createdAt),
  finalized_at: job.finishedAt && seconds(job.finishedAt),
  request_counts: requestCounts(job),
});

function poll(job: SimulatedJob, { world, url }: RouteCall) {
  const ofKind = job.kind === "batch" ? batchFields(job) : { polling_url: url.pathname };
  return { json: { id: job.id, status: statusOf(job), ...ofKind, ...resultOf(job, world) } };
}

export const openrouter: Dialect = {
  defaults: { kind: "video", model: "google/veo-3.1", media: "video" },
  api: { keyPrefix: "sk-or-v1-", scheme: "Bearer", errorBody },
  newId: (kind) =>
    kind === "batch" ? `batch_${randomHex(20)}` : `gen-vid-${seconds(new Date())}-${randomHex(20)}`,
  newSecret: () => randomHex(48),

  sign: (body, { secret, timestamp }) => ({
    "x-openrouter-signature": `t=${timestamp},v1=${hmacHex(secret, `${timestamp},`, body)}`,
  }),

  extraHeaders: (job) => ({
    "x-openrouter-idempotency-key": `${encodeURIComponent(job.id.toWellFormed())}-${statusOf(job)}`,
  }),

  webhookBody(job, world) {
    const status = statusOf(job);
    const at = job.finishedAt ?? job.createdAt;
    if (job.kind === "batch") {
      const id = `evt_${job.id.slice(-12)}`;
      return { id, object: "event", type: `batch.${status}`, created_at: seconds(at), data: { id: job.id } };
    }
    const data = { id: job.id, status, generation_id: job.id, model: job.model, ...resultOf(job, world) };
    return { type: `video.generation.${status}`, created_at: at, data };
  },

  routes: [
    { jobPath: /^\/api\/v1\/videos\/([^/]+)$/, kind: "video", reply: poll },
    { jobPath: /^\/api\/v1\/batches\/([^/]+)$/, kind: "batch", reply: poll },
    {
      jobPath: /^\/api\/v1\/videos\/([^/]+)\/content$/,
      kind: "video",
      reply: (job: SimulatedJob, { headers }: RouteCall) =>
        succeeded(job) ? mediaReply(job, headers.range) : { status: 409, json: errorBody(409, "No content") },
    },
  ],
};
