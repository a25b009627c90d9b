import type { Dialect, Reply, RouteCall, SimulatedJob, World } from "../types";
import { newestFirst, randomHex, runSeconds, standardSigning, startOf, succeeded } from "./shared";

const PAGE_SIZE = 100;

const STATUSES = {
  completed: "succeeded",
  degraded: "succeeded",
  failed: "failed",
  canceled: "canceled",
  expired: "aborted",
};

function predictionOf(job: SimulatedJob, world: World) {
  return {
    id: job.id,
    model: job.model,
    version: "hidden",
    status: job.ending === null ? "processing" : STATUSES[job.ending],
    input: job.resultRemoved ? null : { prompt: job.prompt },
    output: succeeded(job) && !job.resultRemoved ? [world.mediaUrl(job)] : null,
    error: job.ending === "failed" ? job.error : null,
    logs: "",
    data_removed: job.resultRemoved ?? false,
    created_at: job.createdAt,
    started_at: job.ending === "expired" ? null : startOf(job),
    completed_at: job.finishedAt,
    metrics: { predict_time: job.ending === "expired" ? undefined : runSeconds(job) },
    ...(world.showsWebhookUrls && { webhook: job.webhookUrl }),
    urls: { get: `${world.url}/v1/${job.kind}s/${job.id}` },
  };
}

const poll = (job: SimulatedJob, { world }: RouteCall) => ({ json: predictionOf(job, world) });

function list({ world, url }: RouteCall): Reply {
  const jobs = newestFirst(world.jobs.values(), "prediction");
  const start = jobs.findIndex((job) => job.id === url.searchParams.get("cursor")) + 1;
  const results = jobs.slice(start, start + PAGE_SIZE).map((job) => predictionOf(job, world));
  const hasMore = start + PAGE_SIZE < jobs.length;
  return {
    json: { results, next: hasMore ? `${world.url}/v1/predictions?cursor=${results.at(-1)?.id}` : null },
  };
}

export const replicate: Dialect = {
  defaults: { kind: "prediction", model: "black-forest-labs/flux-schnell", media: "image" },
  messages: {
    content_policy:
      "The input or output was flagged as sensitive. Please try again with different inputs. (E005)",
    timeout: "The prediction did not start. (E6716)",
    provider_error: "Prediction interrupted; please retry (code: PA)",
  },
  api: { keyPrefix: "r8_", scheme: "Bearer", errorBody: (status, detail) => ({ status, detail }) },
  newId: () => randomHex(26),
  ...standardSigning,
  webhookBody: predictionOf,
  routes: [
    { path: /^\/v1\/predictions$/, reply: list },
    { jobPath: /^\/v1\/predictions\/([^/]+)$/, kind: "prediction", reply: poll },
    { jobPath: /^\/v1\/trainings\/([^/]+)$/, kind: "training", reply: poll },
  ],
};
