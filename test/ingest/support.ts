import { db } from "@/lib/db/client";
import { receive } from "@/lib/ingest/receive";
import { providers } from "@/lib/providers/registry";

export const SECRETS = { SUME_WEBHOOK_SECRET: "sume-secret", OPENROUTER_WEBHOOK_SECRET: "openrouter-secret" };

/** Hands a signed body to `receive`, in this process. */
export function deliver(
  slug: "sume" | "openrouter",
  json: unknown,
  { secret = `${slug}-secret`, at = new Date(), query = "" } = {},
) {
  const body = Buffer.from(JSON.stringify(json));
  return receive(slug, providers[slug].sign!(body, secret, at), body, new Date(), query) as Promise<any>;
}

export const sumeJob = (jobId: string, event = "job.completed", extra = {}) => ({
  event,
  job_id: jobId,
  ...extra,
});

export const video = (id: string, status: string, createdAt?: string, data = {}) => ({
  type: `video.generation.${status}`,
  created_at: createdAt,
  data: { id, status, ...data },
});

export const jobNamed = (jobId: string) => db().job.findFirst({ where: { jobId } });
export const outcomeChanges = (jobId: string) => db().outcomeChange.count({ where: { jobId } });
