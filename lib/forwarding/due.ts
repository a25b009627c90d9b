import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/db/client";
import { defineRoutine } from "@/lib/db/routine";
import { requireSourceById } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
import { isUnderPressure } from "@/lib/work/pressure";
import type { Failing } from "./policy";
import { awaitsReceipt, waitForReceipt } from "./receipt-wait";
import { PACKED_EVENTS, type PackedEvents, packEvents, type StoredEvent, unpackEvents } from "./stored-event";
import { type Target, targetOf } from "./target";

/** The pace that is kept while ingest needs the processor. */
const BACKPRESSURE = { forwards: 50, everyMs: 100 };

export interface DueForward extends Failing {
  id: number;
  resends: number;
  event: StoredEvent;
  source: Source;
  target: Target;
}

interface Progress extends Pick<DueForward, "id" | "resends" | "failures"> {
  failingSince?: string;
  /** For an untried forward, how long it has waited for an overflowed receipt. */
  waitedMs: number;
}

/** A routine, since an idle worker asks four times a second. */
const readDueDestinations = defineRoutine<{ id: number }>({
  name: "due_destinations",
  parameters: "",
  returns: "id int",
  body: `
    RETURN QUERY SELECT id FROM destinations WHERE NOT paused AND deleted_at IS NULL AND (
      coalesce(probe_at <= now(), true) AND (
        SELECT true FROM forwards WHERE destination_id = destinations.id AND state = 'pending' AND due_at <= now()
        ORDER BY due_at, id LIMIT 1)
      OR (
        SELECT true FROM forwards WHERE destination_id = destinations.id AND state = 'retrying' AND due_at <= now()
        ORDER BY due_at, id LIMIT 1));`,
});

export const dueDestinations = async () => (await readDueDestinations(db())).map(({ id }) => id);

/**
 * The oldest forwards go first, but the newest take turns with them, so that a fresh one does not wait behind
 * a backlog. Chance decides which side begins, since a slow app may take only the first of each read.
 * The newest also makes the best probe, since those before it may be what the app chokes on.
 *
 * An update is closed before its job is read. A change has then either committed, and is in the body, or queues another.
 */
const readDue = defineRoutine<PackedEvents>({
  name: "due_forwards",
  parameters: "destination int, taken bigint[], wanted int, may_probe boolean",
  returns: PACKED_EVENTS,
  body: `
    DECLARE next_probe timestamptz := (SELECT probe_at FROM destinations WHERE id = destination);
      due_ids bigint[];
      open_ids bigint[];
    BEGIN
      WITH oldest AS (
        (SELECT * FROM forwards
         WHERE destination_id = destination AND state = 'pending' AND due_at <= now() AND id <> ALL (taken)
         ORDER BY due_at, id LIMIT CASE WHEN next_probe IS NULL THEN wanted ELSE 0 END)
        UNION ALL
        (SELECT * FROM forwards
         WHERE destination_id = destination AND state = 'retrying' AND due_at <= now() AND id <> ALL (taken)
         ORDER BY due_at, id LIMIT wanted)
        ORDER BY due_at, id LIMIT wanted
      ), newest AS (
        SELECT * FROM forwards
        WHERE destination_id = destination AND state = 'pending' AND due_at <= now()
          AND id <> ALL (taken || ARRAY(SELECT id FROM oldest))
        ORDER BY due_at DESC, id DESC
        LIMIT CASE WHEN next_probe IS NULL THEN wanted / 4 ELSE (may_probe AND next_probe <= now())::int END
      )
      SELECT array_agg(id ORDER BY turn), array_agg(id) FILTER (WHERE is_open) INTO due_ids, open_ids FROM (
        SELECT id, is_open, row_number() OVER (ORDER BY due_at, id) + random() AS turn FROM oldest
        UNION ALL
        SELECT id, is_open, row_number() OVER (ORDER BY due_at DESC, id DESC) + random() FROM newest
        ORDER BY turn LIMIT wanted
      ) AS due;

      IF open_ids IS NOT NULL THEN
        UPDATE forwards SET is_open = false WHERE destination_id = destination AND id = ANY (ARRAY(
          SELECT id FROM forwards WHERE destination_id = destination AND id = ANY (open_ids) AND due_at <= now()
          FOR NO KEY UPDATE SKIP LOCKED));
      END IF;

      RETURN QUERY ${packEvents(`
      SELECT source_id, job_id, event_key, notice, noticed_at, turn, json_build_object(
        'id', id, 'resends', resends, 'failures', failures, 'failingSince', failing_since,
        'waitedMs', coalesce(date_part('epoch', now() - not_before), 0) * 1000) AS extra
      FROM unnest(due_ids) WITH ORDINALITY AS due (due_id, turn), LATERAL (
        SELECT * FROM forwards WHERE (destination_id, id) = (destination, due_id) LIMIT 1) AS forward
      WHERE NOT is_open`)};
    END;`,
});

/** Marks no row as taken: the caller has the destination to itself, and knows what it has taken. */
export async function dueForwards(id: number, taken: DueForward[], limit: number) {
  const givesWay = isUnderPressure();
  if (givesWay) await sleep(BACKPRESSURE.everyMs);
  const wanted = givesWay ? BACKPRESSURE.forwards : limit;
  const mayProbe = taken.every(({ failures }) => failures > 0);
  const takenIds = `{${taken.map((forward) => forward.id)}}`;
  const events = unpackEvents<Progress>(await readDue(db(), id, takenIds, wanted, mayProbe));

  // Read after the forwards, so that none goes out under settings that are older than it is.
  const destination = await db().destination.findFirst({ where: { id, paused: false, deletedAt: null } });
  if (!destination) return { items: [], concurrency: 0 };
  const target = targetOf(destination);

  const items: DueForward[] = [];
  const awaiting: number[] = [];
  let source: Source | undefined;
  for (const event of events) {
    if (source?.id !== event.sourceId) source = await requireSourceById(event.sourceId);
    const { id, resends, failures, waitedMs } = event.extra;
    const failingSince = event.extra.failingSince ? new Date(event.extra.failingSince) : null;
    if (resends + failures === 0 && awaitsReceipt(event, source, waitedMs)) awaiting.push(id);
    else items.push({ id, resends, failures, failingSince, event, source, target });
  }
  if (awaiting.length > 0) await waitForReceipt(id, awaiting);
  return { items, concurrency: destination.concurrency };
}
