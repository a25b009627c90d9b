import { eventRank } from "@/lib/common/event-rank";
import type { Verdict } from "@/lib/common/words";
import type { Queryable } from "@/lib/db/client";
import { wakeSenders } from "@/lib/forwarding/wake";
import type { JobEvent } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { type Arrival, outcomeOf } from "./arrival";
import { DeliveryPacker } from "./delivery";
import { followUpsOf } from "./schedule-polls";
import { storeStatement } from "./store-statement";
import { isTestJobId } from "./test-events";

/** Empty fields are left out of the JSON, and reach the statement as NULL. */
function eventColumns(event: JobEvent, source: Source) {
  const outcome = outcomeOf(event, source);
  return {
    kind: event.kind,
    outcome,
    expired: event.outcome === "expired" || undefined,
    occurred_at: event.occurredAt ?? undefined,
    rank: eventRank(outcome, event.occurredAt),
    degraded: event.degraded || undefined,
    overflow: event.overflow || undefined,
    model: event.model ?? undefined,
    outputs: event.outputs.length > 0 ? event.outputs : undefined,
    error: event.error ?? undefined,
    cost_usd: event.costUsd ?? undefined,
  };
}

function originColumns(arrival: Arrival, packer: DeliveryPacker) {
  if ("poll" in arrival) {
    const { body, at } = arrival.poll;
    return { received_at: at, body_at: packer.append(body), body_length: body.length, counts: 0 };
  }
  const { receivedAt, first } = arrival.delivery;
  return Object.assign(packer.add(arrival.delivery), {
    received_at: receivedAt,
    first_verdict: first?.verdict,
    first_reason: first?.reason,
    // A delivery counts once, and one that was rejected first has been counted as a retry.
    counts: first?.verdict === "rejected" ? 0 : 1,
  });
}

/**
 * The one way that events are stored, from webhooks, recovery and polls alike. The arrivals must have
 * passed one `batchGate` together. Returns their verdicts, in order.
 */
export async function storeArrivals(arrivals: Arrival[], client: Queryable): Promise<Verdict[]> {
  const packer = new DeliveryPacker();
  const leaders = new Map<string, { copies: number }>();

  const rows = arrivals.map((arrival, position) => {
    const { source, reading } = arrival;
    const { jobId, rawEvent } = reading.ok ? reading.event : reading;
    const row = Object.assign(originColumns(arrival, packer), {
      position,
      source_id: source.id,
      job_id: jobId,
      raw_event: rawEvent,
      test: isTestJobId(jobId) || undefined,
      dedupe_key: reading.ok ? reading.event.dedupeKey : undefined,
      reason: reading.ok ? undefined : reading.reason,
      leads: false,
      copies: 0,
    });
    if (!reading.ok) return row;

    const job = `${source.id}:${jobId}`;
    const leader = leaders.get(job);
    if (leader) {
      leader.copies += row.counts;
      return row;
    }
    row.leads = true;
    leaders.set(job, row);
    return Object.assign(row, eventColumns(reading.event, source));
  });

  const verdicts: Verdict[] = [];
  const stored = await storeStatement(client, JSON.stringify(rows), packer.bytes(), followUpsOf(arrivals));
  for (const { position, verdict } of stored) {
    verdicts[position] = verdict;
  }
  if (stored[0]?.forwarded) wakeSenders();
  return verdicts;
}
