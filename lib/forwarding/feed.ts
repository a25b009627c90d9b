import { z } from "zod";
import { db } from "@/lib/db/client";
import { decodeCursor, encodeCursor } from "@/lib/db/paging";
import { defineRoutine } from "@/lib/db/routine";
import { requireSourceById } from "@/lib/sources/cache";
import { forwardBody } from "./body";
import { awaitsReceipt } from "./receipt-wait";
import type { Feed } from "./schemas";
import { PACKED_EVENTS, type PackedEvents, packEvents, providerBody, unpackEvents } from "./stored-event";

const MAX_PAGE_BYTES = 4 * 1024 * 1024;

/** `epoch` names the installation and its last restore. */
const positionSchema = z.object({ epoch: z.string(), xid: z.int(), seq: z.int() });
type Position = z.infer<typeof positionSchema>;

const changesAfter = defineRoutine<PackedEvents>({
  name: "outcome_feed",
  parameters: "after_xid bigint, after_seq bigint, wanted int",
  returns: PACKED_EVENTS,
  body: `
    RETURN QUERY ${packEvents(`
      SELECT *, (xid, seq) AS turn, json_build_object('xid', xid, 'seq', seq) AS extra FROM outcome_changes
      WHERE (xid, seq) > (after_xid, after_seq)
        -- A transaction that is still open can add rows only at or above this.
        AND xid < pg_snapshot_xmin(pg_current_snapshot())::text::bigint
      ORDER BY xid, seq LIMIT wanted`)};`,
});

async function positionOf(cursor: string | undefined): Promise<Position> {
  const given = cursor === undefined ? undefined : decodeCursor(cursor, positionSchema);
  const [now] = await db().$queryRaw<[{ epoch: string; previous: string; shift: number; xid: number }]>`
    SELECT coalesce(epoch, uid)::text AS epoch, coalesce(previous_epoch, uid)::text AS previous,
      shift::float8, pg_snapshot_xmin(pg_current_snapshot())::text::float8 AS xid
    FROM installation LEFT JOIN feed_restore ON true`;
  const { epoch } = now;
  if (!given) return { epoch, xid: now.xid, seq: 0 };
  if (given.epoch === epoch) return given;
  // A cursor that cannot be placed starts over: repeats keep their webhook-id, and nothing is lost.
  if (given.epoch !== now.previous) return { epoch, xid: Number.MIN_SAFE_INTEGER, seq: 0 };
  const xid = given.xid - now.shift;
  return xid < 0 ? { epoch, xid, seq: given.seq } : { epoch, xid: 0, seq: 0 };
}

/** Every outcome after the cursor, oldest first, as it would be forwarded. With no cursor, from now on. */
export async function readFeed(cursor: string | undefined, limit: number): Promise<Feed> {
  const position = await positionOf(cursor);
  const changes = await changesAfter(db(), position.xid, position.seq, limit);
  const data: Feed["data"] = [];
  let bytes = 0;
  for (const event of unpackEvents<Omit<Position, "epoch">>(changes)) {
    const source = await requireSourceById(event.sourceId);
    if (bytes > MAX_PAGE_BYTES || awaitsReceipt(event, source, Date.now() - event.receivedAt)) break;
    const body = forwardBody(event, source, await providerBody(event));
    data.push({ webhookId: event.webhookId, body });
    bytes += body.length;
    Object.assign(position, event.extra);
  }
  return { data, nextCursor: encodeCursor(position) };
}
