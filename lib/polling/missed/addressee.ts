import { webhookUrl } from "@/lib/common/settings";
import { webhookSlug } from "@/lib/ingest/webhook-listener";
import type { ListedJob } from "@/lib/providers/types";

/** Whether a job's webhook was meant for the source with this slug. The path is read as a webhook's own would be. */
export function addresseeOf(job: Pick<ListedJob, "mayWantWebhook" | "webhookUrl">, slug: string) {
  if (!job.webhookUrl) return job.mayWantWebhook ? "uncertain" : "elsewhere";
  if (webhookSlug(job.webhookUrl.pathname)?.trim().toLowerCase() !== slug) return "elsewhere";
  return job.webhookUrl.origin === new URL(webhookUrl(slug)).origin ? "here" : "uncertain";
}
