import { webhookUrl } from "@/lib/common/settings";
import { queryOfTarget, storedQuery } from "@/lib/ingest/query";
import { webhookSlug } from "@/lib/ingest/webhook-listener";
import type { ListedJob } from "@/lib/providers/types";
import { allSources } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";

/** Whether a job's webhook was meant for the source with this slug. The path is read as a webhook's own would be. */
export function addresseeOf(job: Pick<ListedJob, "mayWantWebhook" | "webhookUrl">, slug: string) {
  if (!job.webhookUrl) return job.mayWantWebhook ? "uncertain" : "elsewhere";
  if (webhookSlug(job.webhookUrl.pathname)?.trim().toLowerCase() !== slug) return "elsewhere";
  return job.webhookUrl.origin === new URL(webhookUrl(slug)).origin ? "here" : "uncertain";
}

/** The query that a polled job's webhook would have come with. Another endpoint's is none of Landfall's business. */
export async function statedQuery(url: URL | null | undefined, source: Source): Promise<string | null> {
  if (!url || addresseeOf({ webhookUrl: url, mayWantWebhook: true }, source.slug) === "elsewhere")
    return null;
  return storedQuery(queryOfTarget(url.search), source, await allSources());
}
