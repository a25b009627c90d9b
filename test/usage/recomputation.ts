import type { StoredJob } from "./support";

/** Usage worked out plainly, job by job, with none of the product's code. */

export interface ListedPrice {
  model: string;
  source: string | null;
  usd: string;
  per: string;
  from: number | null;
}

type Job = Required<StoredJob> & { at: number };

/** A price has ten decimal places, and a compute time has six. */
const PLACES = 16;
const ONE = 10n ** BigInt(PLACES);

function scaled(decimal: string): bigint {
  const [whole, fraction = ""] = decimal.split(".");
  return BigInt(whole + fraction.padEnd(PLACES, "0"));
}

export const decimalOf = (units: bigint) =>
  `${units / ONE}.${String(units % ONE).padStart(PLACES, "0")}`.replace(/\.?0*$/, "");

/** An amount as it can be stored, from units of its tenth decimal place. */
export const amountOf = (units: bigint) => decimalOf(units * 10n ** 6n);

/** `prices` are in the order in which they were added. */
function priceOf(job: Job, prices: ListedPrice[]): ListedPrice | undefined {
  const started = prices
    .filter(({ model, from }) => model === job.model && (from ?? 0) <= job.at)
    .toSorted((a, b) => (a.from ?? 0) - (b.from ?? 0));
  return started.findLast(({ source }) => source === job.source) ?? started.findLast(({ source }) => !source);
}

/** In units of the last decimal place. */
export function estimateOf(job: Job, prices: ListedPrice[]): bigint | null {
  if (job.cost !== null || ["failed", "canceled"].includes(job.outcome)) return null;
  if (job.estimate !== null) return scaled(job.estimate);
  const price = priceOf(job, prices);
  if (!price || job.outcome !== "completed") return null;
  const usd = scaled(price.usd);
  if (price.per === "job") return usd;
  if (price.per === "output") return job.outputs === null ? null : usd * BigInt(job.outputs);
  return job.compute === null ? null : (usd * scaled(job.compute)) / ONE;
}

export function groupOf(job: Job, by: string[], calendar: Intl.DateTimeFormat) {
  const day = calendar.format(job.at);
  const values: Record<string, string | null> = {
    model: job.model,
    source: job.source,
    outcome: job.outcome,
    errorCategory: job.error && (job.error.category ?? "unknown"),
    day,
    month: day.slice(0, 7),
  };
  for (const [key, value] of Object.entries(job.metadata ?? {}))
    values[`metadata.${key}`] = typeof value === "object" ? null : String(value);
  return Object.fromEntries(by.map((name) => [name, values[name] ?? null]));
}

function percentile(sortedMs: number[], hundredths: number): number | null {
  if (sortedMs.length === 0) return null;
  const place = hundredths * (sortedMs.length - 1);
  const [low, high] = [sortedMs[Math.floor(place / 100)]!, sortedMs[Math.ceil(place / 100)]!];
  return (low * 100 + (high - low) * (place % 100)) / 100_000;
}

export function figuresOf(jobs: Job[], prices: ListedPrice[]) {
  const count = (outcome: string) => jobs.filter((job) => job.outcome === outcome).length;
  const sum = (amounts: bigint[]) => decimalOf(amounts.reduce((total, amount) => total + amount, 0n));
  const costs = jobs.flatMap(({ cost }) => (cost === null ? [] : scaled(cost)));
  const estimates = jobs.flatMap((job) => estimateOf(job, prices) ?? []);
  const unknown = jobs.filter((job) => job.cost === null && estimateOf(job, prices) === null);
  const priceable = unknown.filter(({ outcome, model }) => outcome === "completed" && model);
  const durations = jobs
    .flatMap(({ outcome, durationMs }) => (outcome === "pending" ? [] : (durationMs ?? [])))
    .sort((a, b) => a - b);
  return {
    jobs: jobs.length,
    completed: count("completed"),
    failed: count("failed"),
    canceled: count("canceled"),
    pending: count("pending"),
    costUsd: sum(costs),
    estimatedUsd: sum(estimates),
    costKnown: costs.length,
    costEstimated: estimates.length,
    costUnknown: unknown.length,
    unpriced: priceable.filter((job) => !priceOf(job, prices)).length,
    unmeasured: priceable.filter((job) => priceOf(job, prices)).length,
    p50Seconds: percentile(durations, 50),
    p95Seconds: percentile(durations, 95),
  };
}
