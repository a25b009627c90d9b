import { eventRank } from "@/lib/common/event-rank";
import type { Verdict } from "@/lib/common/words";
import type { Queryable } from "@/lib/db/client";
import { copiesFiles, wakeCopiers } from "@/lib/files/queue";
import { wakeSenders } from "@/lib/forwarding/wake";
import type { JobEvent } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import { noteIngestCommit } from "@/lib/work/pressure";
import { type Arrival, outcomeOf } from "./arrival";
import { DeliveryPacker } from "./delivery";
import { followUpsOf } from "./follow-ups";
import { labelsOf } from "./query";
import { storeStatement } from "./store-statement";
import { isTestJobId } from "./test-events";

/** Where the dedupe key holds the event's name, a repeat has another outcome only if the name now means another. */
function isOutcomeByName({ outcome, dedupeKey, jobId }: JobEvent): boolean {
  return outcome === "expired" || dedupeKey.startsWith(`${jobId}#`);
}

/** Empty fields are left out of the JSON, and reach the statement as NULL. */
function eventColumns(event: JobEvent, source: Source) {
  const outcome = outcomeOf(event, source);
  return {
    kind: event.kind,
    outcome,
    outcome_is_by_name: isOutcomeByName(event) || undefined,
    rank: eventRank(outcome, event.occurredAt),
    degraded: event.degraded || undefined,
    overflow: event.overflow || undefined,
    model: event.model ?? undefined,
    error: event.error ?? undefined,
    cost_usd: event.costUsd ?? undefined,
    prompt: event.prompt ?? undefined,
    submitted_at: event.submittedAt ?? undefined,
    started_at: event.startedAt ?? undefined,
    ended_at: event.endedAt ?? undefined,
    compute_seconds: event.computeSeconds ?? undefined,
    output_count: event.outputs.filter(({ role }) => role !== "side").length || undefined,
  };
}

/** An inline result is listed only if it is copied, since nothing else could give it out. */
function outputColumns({ jobId, outputs }: JobEvent, source: Source, packer: DeliveryPacker) {
  const isCopied = copiesFiles(source) && !isTestJobId(jobId);
  const listed = isCopied ? outputs : outputs.filter(({ inline }) => !inline);
  if (listed.length === 0) return undefined;
  const results = listed.flatMap(({ inline, sha256 }, place) =>
    inline
      ? {
          source_id: source.id,
          job_id: jobId,
          place,
          sha256,
          at: packer.append(inline),
          length: inline.length,
        }
      : [],
  );
  return {
    outputs: listed.map(({ inline, ...output }) => output),
    is_copied: isCopied || undefined,
    inline: results.length > 0 ? results : undefined,
  };
}

function labelColumns(arrival: Arrival) {
  const { query } = "poll" in arrival ? arrival.poll : arrival.delivery;
  const labels = query ? labelsOf(query) : undefined;
  return labels && { url_metadata: labels.metadata, url_model: labels.model };
}

function originColumns(arrival: Arrival, packer: DeliveryPacker) {
  if ("poll" in arrival) {
    const { body, at, isCostPending } = arrival.poll;
    return {
      received_at: at,
      body_at: packer.append(body),
      body_length: body.length,
      details_read: !isCostPending,
    };
  }
  const { receivedAt, first } = arrival.delivery;
  return Object.assign(packer.add(arrival.delivery), {
    received_at: receivedAt,
    first_verdict: first?.verdict,
    first_reason: first?.reason,
  });
}

/** A delivery counts once, and one that was rejected first has been counted as a retry. */
const countsAsDuplicate = (arrival: Arrival) =>
  "delivery" in arrival && arrival.delivery.first?.verdict !== "rejected";

function assumedKindsOf(arrivals: Arrival[]): string {
  const kinds: Record<number, string | undefined> = {};
  for (const { source } of arrivals) kinds[source.id] = source.provider.assumedKind;
  return JSON.stringify(kinds);
}

/**
 * The one way that events are stored, from webhooks, recovery and polls alike. The arrivals must have
 * passed one `batchGate` together. Returns their verdicts, in order.
 */
export async function storeArrivals(arrivals: Arrival[], client: Queryable): Promise<Verdict[]> {
  const packer = new DeliveryPacker();
  const firstByJob = new Map<string, { duplicates_if_new: number; duplicates_if_repeat: number }>();

  const rows = arrivals.map((arrival, position) => {
    const { source, reading } = arrival;
    const { jobId, rawEvent } = reading.ok ? reading.event : reading;
    const duplicates = Number(countsAsDuplicate(arrival));
    const row = Object.assign(originColumns(arrival, packer), {
      position,
      source_id: source.id,
      job_id: jobId,
      raw_event: rawEvent,
      test: isTestJobId(jobId) || undefined,
      dedupe_key: reading.ok ? reading.event.dedupeKey : undefined,
      occurred_at: (reading.ok && reading.event.occurredAt) || undefined,
      reason: reading.ok ? undefined : reading.reason,
      is_first_for_job: false,
      duplicates_if_new: 0,
      duplicates_if_repeat: duplicates,
    });
    if (!reading.ok) return row;

    const job = `${source.id}:${jobId}`;
    const first = firstByJob.get(job);
    if (first) {
      first.duplicates_if_new += duplicates;
      first.duplicates_if_repeat += duplicates;
      return row;
    }
    row.is_first_for_job = true;
    firstByJob.set(job, row);
    return Object.assign(
      row,
      eventColumns(reading.event, source),
      outputColumns(reading.event, source, packer),
      labelColumns(arrival),
    );
  });

  const [stored] = await storeStatement(
    client,
    JSON.stringify(rows),
    packer.bytes(),
    followUpsOf(arrivals),
    assumedKindsOf(arrivals),
  );
  noteIngestCommit();
  if (stored?.forwarded) wakeSenders();
  if (rows.some((row) => "is_copied" in row && row.is_copied)) wakeCopiers();
  return stored?.verdicts ?? [];
}
