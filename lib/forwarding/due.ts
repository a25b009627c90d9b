import { db } from "@/lib/db/client";
import { defineRoutine } from "@/lib/db/routine";
import { requireSourceById } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import { awaitsReceipt, holdForReceipt } from "./overflow-hold";
import { PACKED_EVENTS, type PackedEvents, packEvents, type StoredEvent, unpackEvents } from "./stored-event";

interface Progress {
  id: number;
  resends: number;
  failures: number;
  earlyRetries: number;
  /** For an untried forward, how long it has waited for an overflowed receipt. */
  heldMs: number;
}

export interface DueForward extends Progress {
  event: StoredEvent;
  source: Source;
}

const due = (state: string, order = "due_at, id") => `(
  SELECT id, due_at, source_id, job_id, event_key, resends, failures, early_retries, not_before
  FROM forwards
  WHERE destination_id = destination AND state = '${state}' AND due_at <= now() AND id <> ALL (taken)
  ORDER BY ${order} LIMIT wanted)`;

const readDue = (name: string, candidates: string) =>
  defineRoutine<PackedEvents>({
    name,
    parameters: "destination int, taken bigint[], wanted int",
    returns: PACKED_EVENTS,
    body: `
      RETURN QUERY
      WITH chosen AS (
        SELECT *, json_build_object('id', id, 'resends', resends, 'failures', failures,
          'earlyRetries', early_retries, 'heldMs', coalesce(date_part('epoch', now() - not_before), 0) * 1000) AS extra
        FROM (${candidates}) AS due ORDER BY due_at, id LIMIT wanted
      ) ${packEvents("chosen.due_at, chosen.id")};`,
  });

const READERS = {
  all: readDue("due_forwards", `${due("pending")} UNION ALL ${due("retrying")}`),
  retries: readDue("due_retries", due("retrying")),
  /** The newest untried forward makes the best probe: those before it may be what the app chokes on. */
  probe: readDue("probe_forward", due("pending", "due_at DESC, id DESC")),
};

/** Takes no lock and writes no claim: the caller holds the destination's lease, and knows what it has taken. */
export async function dueForwards(
  destinationId: number,
  which: keyof typeof READERS,
  taken: Iterable<number>,
  wanted: number,
): Promise<{ ready: DueForward[]; hasMore: boolean }> {
  const packed = await READERS[which](db(), destinationId, `{${[...taken]}}`, wanted);

  const ready: DueForward[] = [];
  const held: number[] = [];
  let source: Source | undefined;
  for (const event of unpackEvents<Progress>(packed)) {
    if (source?.id !== event.sourceId) source = await requireSourceById(event.sourceId);
    const { id, resends, failures, heldMs } = event.extra;
    if (resends + failures === 0 && awaitsReceipt(event, source, heldMs)) held.push(id);
    else ready.push(Object.assign(event.extra, { event, source }));
  }
  if (held.length > 0) await holdForReceipt(destinationId, held);
  return { ready, hasMore: ready.length + held.length === wanted };
}
