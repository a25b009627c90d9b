import { z } from "zod";
import { db } from "@/lib/db/client";
import { decodeCursor, encodeCursor } from "@/lib/db/paging";
import { defineRoutine } from "@/lib/db/routine";
import { requireSourceById } from "@/lib/sources/cache";
import { forwardBody } from "./body";
import { awaitsReceipt } from "./receipt-wait";
import type { Feed } from "./schemas";
import { PACKED_EVENTS, type PackedEvents, packEvents, providerBody, unpackEvents } from "./stored-event";
import { type ForwardType, NOTICE_TYPES, OUTCOME_TYPES } from "./words";

const MAX_PAGE_BYTES = 4 * 1024 * 1024;

/** `epoch` names the installation and its last restore. */
const positionSchema = z.object({ epoch: z.string(), xid: z.int(), seq: z.int() });
type Position = z.infer<typeof positionSchema>;

// A transaction that is still open can add rows only at or above the snapshot's xmin.
const IS_NEXT = `(xid, seq) > (after_xid, after_seq) AND xid < pg_snapshot_xmin(pg_current_snapshot())::text::bigint`;

const changesAfter = defineRoutine<PackedEvents>({
  name: "outcome_feed",
  parameters: "after_xid bigint, after_seq bigint, wanted int, types text[]",
  returns: PACKED_EVENTS,
  body: `
    RETURN QUERY ${packEvents(`
      SELECT *, (xid, seq) AS turn, json_build_object('xid', xid, 'seq', seq, 'isDue', is_due) AS extra FROM (
        (SELECT xid, seq, source_id, job_id, event_key, NULL AS notice, NULL::timestamptz AS noticed_at, true AS is_due
         FROM outcome_changes AS change
         WHERE ${IS_NEXT} AND types && '{${OUTCOME_TYPES}}' AND (types @> '{${OUTCOME_TYPES}}' OR (
           SELECT 'job.' || outcome = ANY (types) FROM events
           WHERE (source_id, dedupe_key) = (change.source_id, change.event_key)))
         ORDER BY xid, seq LIMIT wanted)
        UNION ALL
        (SELECT xid, seq, source_id, job_id, event_key, notice, noticed_at, due_at <= now() FROM feed_notices
         WHERE ${IS_NEXT} AND types && '{${NOTICE_TYPES}}' AND notice = ANY (types)
         ORDER BY xid, seq LIMIT wanted)
        ORDER BY xid, seq LIMIT wanted
      ) AS entry`)};`,
});

/** Where the feed ends just now, and how a cursor from before the last restore is moved. */
async function readEnd() {
  const [end] = await db().$queryRaw<[{ epoch: string; previous: string; shift: number; xid: number }]>`
    SELECT coalesce(epoch, uid)::text AS epoch, coalesce(previous_epoch, uid)::text AS previous,
      shift::float8, pg_snapshot_xmin(pg_current_snapshot())::text::float8 AS xid
    FROM installation LEFT JOIN feed_restore ON true`;
  return end;
}

function positionOf(cursor: string | undefined, end: Awaited<ReturnType<typeof readEnd>>): Position {
  const { epoch } = end;
  if (cursor === undefined) return { epoch, xid: end.xid, seq: 0 };
  const given = decodeCursor(cursor, positionSchema);
  if (given.epoch === epoch) return given;
  // A cursor that cannot be placed starts over: repeats keep their webhook-id, and nothing is lost.
  if (given.epoch !== end.previous) return { epoch, xid: Number.MIN_SAFE_INTEGER, seq: 0 };
  const xid = given.xid - end.shift;
  return xid < 0 ? { epoch, xid, seq: given.seq } : { epoch, xid: 0, seq: 0 };
}

/** The forwards after the cursor, oldest first: the outcomes, or those of `types`. With no cursor, from now on. */
export async function readFeed(
  cursor: string | undefined,
  limit: number,
  types?: readonly ForwardType[],
): Promise<Feed> {
  const end = await readEnd();
  const position = positionOf(cursor, end);
  const changes = await changesAfter(db(), position.xid, position.seq, limit, `{${types ?? OUTCOME_TYPES}}`);
  const events = unpackEvents<Omit<Position, "epoch"> & { isDue: boolean }>(changes);
  const data: Feed["data"] = [];
  let bytes = 0;
  for (const event of events) {
    const { isDue, ...place } = event.extra;
    const source = await requireSourceById(event.sourceId);
    if (!isDue || bytes > MAX_PAGE_BYTES || awaitsReceipt(event, source, Date.now() - event.receivedAt))
      break;
    const body = forwardBody(event, source, await providerBody(event));
    data.push({ webhookId: event.webhookId, body });
    bytes += body.length;
    Object.assign(position, place);
  }
  // A reader that chooses among the types would otherwise pass over the same entries again with each request.
  if (types && events.length === 0 && position.xid < end.xid) {
    Object.assign(position, { xid: end.xid, seq: 0 });
  }
  return { data, nextCursor: encodeCursor(position) };
}
