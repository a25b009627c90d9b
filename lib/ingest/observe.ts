import { Counter, Histogram } from "prom-client";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { metricsRegistry } from "@/lib/common/metrics";
import { processWide } from "@/lib/common/process-wide";
import type { Outcome, Reason, Verdict } from "@/lib/common/words";

const metrics = processWide("ingest-metrics", () => ({
  deliveries: new Counter({
    name: "landfall_deliveries_total",
    help: "Deliveries stored by this instance. The source is empty for an unknown slug.",
    labelNames: ["source", "verdict"],
    registers: [metricsRegistry],
  }),
  notStored: new Counter({
    name: "landfall_deliveries_not_stored_total",
    help: "Requests that this instance could not store and answered with 503.",
    registers: [metricsRegistry],
  }),
  acknowledgement: new Histogram({
    name: "landfall_acknowledgement_seconds",
    help: "Time from a request's arrival to its answer.",
    buckets: [0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10],
    registers: [metricsRegistry],
  }),
}));

interface StoredDelivery {
  source: string | null;
  verdict: Verdict;
  reason: Reason | undefined;
  outcome: Outcome | undefined;
  rawEvent: string | null;
  jobId: string | null;
  deliveryId: string;
}

export function observeStored(delivery: StoredDelivery, receivedAt: Date): void {
  metrics.deliveries.inc({ source: delivery.source ?? "", verdict: delivery.verdict });
  metrics.acknowledgement.observe((Date.now() - receivedAt.getTime()) / 1000);
  log()[delivery.verdict === "rejected" ? "warn" : "info"](delivery, "delivery");
}

export function observeNotStored(slug: string, error: unknown): void {
  metrics.notStored.inc();
  log().error({ source: slug, cause: errorMessage(error) }, "delivery not stored");
}
