import type { Dialect } from "../types";
import { randomHex, standardSigning, startOf, succeeded } from "./shared";

/** An in-house render service, with the envelope that the Standard Webhooks specification suggests. */
export const standard: Dialect = {
  defaults: { kind: "job", model: "render-farm/v2", media: "image" },
  api: null,
  newId: () => `render_${randomHex(16)}`,
  ...standardSigning,
  routes: [],

  webhookBody: (job, world) => ({
    type: `render.${succeeded(job) ? "completed" : (job.ending ?? "started")}`,
    timestamp: job.finishedAt ?? job.createdAt,
    data: {
      id: job.id,
      model: job.model,
      prompt: job.prompt,
      created_at: job.createdAt,
      started_at: startOf(job),
      finished_at: job.finishedAt,
      ...(succeeded(job) && { outputs: [world.mediaUrl(job)], cost_usd: job.costUsd }),
      ...(job.ending === "failed" && { error: job.error }),
    },
  }),
};
