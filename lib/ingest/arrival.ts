import type { Outcome } from "@/lib/common/words";
import type { JobEvent, Reading } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { type Delivery, deliveryBytes } from "./delivery";

/** Something authentic that is about to be stored: a delivery, or a provider's answer to a poll. */
export type Arrival =
  | { source: Source; delivery: Delivery; reading: Reading }
  | {
      source: Source;
      /** `query` is that of the job's webhook URL, where the provider states it. */
      poll: { body: Buffer; at: Date; isCostPending?: boolean; query?: string | null };
      reading: { ok: true; event: JobEvent };
    };

export function arrivalBytes(arrival: Arrival): number {
  return "poll" in arrival ? arrival.poll.body.length : deliveryBytes(arrival.delivery);
}

export function outcomeOf(event: JobEvent, source: Source): Outcome {
  return event.outcome === "expired" ? source.expiredAs : event.outcome;
}

function isCopyOf(arrival: Arrival, first: Arrival | undefined): boolean {
  if (!first || "poll" in first || "poll" in arrival) return false;
  return first.delivery.body.equals(arrival.delivery.body);
}

/**
 * Returns a test of whether an arrival can join those that passed it before. A batch holds one arrival
 * for each job, plus exact copies of it. Any other waits for the next batch, so that events meet only
 * in the job's row and there is one set of rules for merging them.
 */
export function batchGate(): (arrival: Arrival) => boolean {
  const byJob = new Map<string, Arrival>();
  const byKey = new Map<string, Arrival>();
  return (arrival) => {
    if (!arrival.reading.ok) return true;
    const job = `${arrival.source.id}:${arrival.reading.event.jobId}`;
    const key = `${arrival.source.id}:${arrival.reading.event.dedupeKey}`;
    const first = byKey.get(key);
    if (first || byJob.has(job)) return first === byJob.get(job) && isCopyOf(arrival, first);
    byJob.set(job, arrival);
    byKey.set(key, arrival);
    return true;
  };
}
