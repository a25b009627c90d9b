import { metricsRegistry } from "@/lib/common/metrics";
import { scrape } from "@/lib/monitoring/scrape";
import { operation } from "./operation";

/** Here and not in its route, since a worker serves it without Next. */
export const metricsOperation = operation(
  {
    summary: "Read metrics, in the Prometheus text format",
    scope: "read",
    reply: { mediaTypes: ["text/plain"] },
  },
  async () => new Response(await scrape(), { headers: { "content-type": metricsRegistry.contentType } }),
);
