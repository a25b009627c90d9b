import { subHours } from "date-fns/subHours";
import { Counter, Gauge, type Registry } from "prom-client";
import { TERMINAL_OUTCOMES } from "@/lib/common/words";
import { DURATION_BOUNDS, labeller, type ModelCounters } from "@/lib/health/counters";
import { readUsage } from "@/lib/usage/report";

const LABELS = ["source", "model"];

/** prom-client's own histogram can only observe values one by one, and these come already counted. */
function durationHistogram(models: ModelCounters[]) {
  const name = "landfall_job_duration_seconds";
  const sample = (suffix: string, labels: object, value = 0) => ({
    metricName: `${name}_${suffix}`,
    labels,
    value,
  });
  const values = models.flatMap(({ counters, ...labels }) =>
    counters.timed
      ? [
          ...DURATION_BOUNDS.map((le) => sample("bucket", { ...labels, le }, counters[`within_${le}`])),
          sample("bucket", { ...labels, le: "+Inf" }, counters.timed),
          sample("sum", labels, counters.seconds),
          sample("count", labels, counters.timed),
        ]
      : [],
  );
  const metric = { name, help: "How long completed jobs took, from submission.", type: "histogram", values };
  return { name, get: async () => metric } as unknown as Parameters<Registry["registerMetric"]>[0];
}

export function addModelCounters(registry: Registry, models: ModelCounters[]): void {
  const counter = (name: string, help: string, labelNames = LABELS) =>
    new Counter({ name, help, labelNames, registers: [registry] });
  const jobs = counter("landfall_jobs_total", "Jobs that have ended.", [...LABELS, "outcome"]);
  const cost = counter("landfall_cost_usd_total", "What providers have reported for jobs that have ended.");
  for (const { counters, ...labels } of models) {
    // Zeros too, since Prometheus sees no increase in a series' first sample.
    for (const outcome of TERMINAL_OUTCOMES) jobs.inc({ ...labels, outcome }, counters[outcome] ?? 0);
    cost.inc(labels, counters.cost_usd ?? 0);
  }
  registry.registerMetric(durationHistogram(models));
}

export async function readLastDay() {
  const query = {
    from: subHours(new Date(), 24),
    by: ["source" as const, "model" as const],
    timeZone: "UTC",
    percentiles: false,
  };
  return (await readUsage(query)).data;
}

/** Gauges, since an estimate falls when its job's cost arrives, and changes with the price list. */
export function addLastDay(
  registry: Registry,
  rows: Awaited<ReturnType<typeof readLastDay>>,
  models: ModelCounters[],
): void {
  const gauge = (name: string, help: string, labelNames = LABELS) =>
    new Gauge({ name, help, labelNames, registers: [registry] });
  const spend = gauge("landfall_last_day_spend_usd", "Spend on the jobs of the last 24 hours.", [
    ...LABELS,
    "basis",
  ]);
  const unknown = gauge(
    "landfall_last_day_unknown_cost_jobs",
    "Those of them with neither a cost nor an estimate.",
  );
  const labelOf = labeller(models);
  for (const { group, costUsd, estimatedUsd, costUnknown } of rows) {
    const source = group.source ?? "";
    const labels = { source, model: labelOf(source, group.model ?? "") };
    spend.inc({ ...labels, basis: "cost" }, Number(costUsd));
    spend.inc({ ...labels, basis: "estimate" }, Number(estimatedUsd));
    unknown.inc(labels, costUnknown);
  }
}
