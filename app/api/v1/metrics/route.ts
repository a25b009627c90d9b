import { operation } from "@/lib/api/operation";
import { metricsRegistry } from "@/lib/common/metrics";
import { scrape } from "@/lib/monitoring/scrape";

export const GET = operation(
  {
    summary: "Read metrics, in the Prometheus text format",
    scope: "read",
    reply: { mediaTypes: ["text/plain"] },
  },
  async () => new Response(await scrape(), { headers: { "content-type": metricsRegistry.contentType } }),
);
