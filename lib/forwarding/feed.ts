import { z } from "zod";
import { db } from "@/lib/db/client";
import { decodeCursor, encodeCursor } from "@/lib/db/paging";
import { requireSource, requireSourceById } from "@/lib/sources/cache";
import { forwardBody } from "./body";
import { type FeedChoice, readEvents, scanFeed } from "./feed-entries";
import { placeAtTime } from "./feed-since";
import { awaitsReceipt } from "./receipt-wait";
import type { Feed } from "./schemas";
import { providerBody } from "./stored-event";
import { type ForwardType, OUTCOME_TYPES } from "./words";

const MAX_PAGE_BYTES = 4 * 1024 * 1024;

/** `epoch` names the installation and its last restore. */
const positionSchema = z.object({ epoch: z.string(), xid: z.int(), seq: z.int() });
type Position = z.infer<typeof positionSchema>;

interface FeedOptions {
  /** Slugs. */
  sources?: string[];
  metadata?: FeedChoice["metadata"];
  /** Where to start if there is no cursor. */
  since?: Date;
}

/**
 * Where the feed ends just now, and how a cursor from before the last restore is moved. A transaction that is
 * still open can add rows only at or above the snapshot's xmin.
 */
async function readEnd() {
  const [end] = await db().$queryRaw<[{ epoch: string; previous: string; shift: number; xid: number }]>`
    SELECT coalesce(epoch, uid)::text AS epoch, coalesce(previous_epoch, uid)::text AS previous,
      shift::float8, pg_snapshot_xmin(pg_current_snapshot())::text::float8 AS xid
    FROM installation LEFT JOIN feed_restore ON true`;
  return end;
}

function positionOf(cursor: string, end: Awaited<ReturnType<typeof readEnd>>): Position {
  const { epoch } = end;
  const given = decodeCursor(cursor, positionSchema);
  if (given.epoch === epoch) return given;
  // A cursor that cannot be placed starts over: repeats keep their webhook-id, and nothing is lost.
  if (given.epoch !== end.previous) return { epoch, xid: Number.MIN_SAFE_INTEGER, seq: 0 };
  const xid = given.xid - end.shift;
  return xid < 0 ? { epoch, xid, seq: given.seq } : { epoch, xid: 0, seq: 0 };
}

async function readPage(start: Position, endXid: number, limit: number, choice: FeedChoice) {
  const { entries, reachesEnd } = await scanFeed(start, endXid, limit, choice);
  const events = await readEvents(entries.filter(({ isWanted }) => isWanted));
  const data: Feed["data"] = [];
  let position = start;
  let bytes = 0;
  for (const entry of entries) {
    const event = events.get(entry);
    if (event) {
      const source = await requireSourceById(event.sourceId);
      const mustWait = !entry.isDue || awaitsReceipt(event, source, Date.now() - event.receivedAt);
      if (mustWait || bytes > MAX_PAGE_BYTES) return { data, position, caughtUp: mustWait };
      const body = forwardBody(event, source, await providerBody(event));
      data.push({ webhookId: event.webhookId, body });
      bytes += body.length;
    }
    position = { epoch: start.epoch, xid: entry.xid, seq: entry.seq };
  }
  return { data, position, caughtUp: reachesEnd };
}

/** The forwards after the cursor, oldest first: the outcomes, or those of `types`. With no cursor, from now on. */
export async function readFeed(
  cursor: string | undefined,
  limit: number,
  types?: readonly ForwardType[],
  { sources, metadata, since }: FeedOptions = {},
): Promise<Feed> {
  const sourceIds = sources && (await Promise.all(sources.map(requireSource))).map(({ id }) => id);
  const choice = { types: types ?? OUTCOME_TYPES, sourceIds, metadata };
  const end = await readEnd();
  const start = cursor
    ? positionOf(cursor, end)
    : { epoch: end.epoch, xid: end.xid, seq: 0, ...(since && (await placeAtTime(since, end.xid))) };

  let page = await readPage(start, end.xid, limit, choice);
  // A reader with no filter may take an empty page to mean that it has caught up.
  const isFiltered = types || sources || metadata;
  while (!isFiltered && page.data.length === 0 && !page.caughtUp)
    page = await readPage(page.position, end.xid, limit, choice);
  return { data: page.data, nextCursor: encodeCursor(page.position), caughtUp: page.caughtUp };
}
