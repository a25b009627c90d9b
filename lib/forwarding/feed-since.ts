import { db } from "@/lib/db/client";
import { defineRoutine } from "@/lib/db/routine";
import type { FeedPlace } from "./feed-entries";

/**
 * The feed is only nearly in order of time: a slow request is stored late, and instances' clocks differ. So a place
 * is passed over only if this many entries before it are all earlier by the margin.
 */
const WITNESSES = 50;
const MARGIN = "interval '10 s'";

/**
 * The outcomes, with when Landfall learned of each. A recovered event keeps the time of its first arrival, but entered
 * the feed at its recovery. A pruned job no longer shows which it was, and is left out.
 */
const DATED_CHANGES = `outcome_changes AS change, LATERAL (
  SELECT CASE WHEN job_id IS NOT NULL
    THEN greatest(received_at, (SELECT recovered_at FROM deliveries WHERE id = event.delivery_id)) END AS learned_at
  FROM events AS event WHERE (source_id, dedupe_key) = (change.source_id, change.event_key) LIMIT 1) AS dated`;

// A binary search over transaction ids, since an index by time would cost every webhook.
const firstEntrySince = defineRoutine<{ place: string }>({
  name: "feed_since",
  parameters: "since timestamptz, end_xid bigint",
  returns: "place text",
  body: `
  DECLARE
    low bigint := (SELECT min(xid) FROM outcome_changes);
    high bigint := (SELECT max(xid) + 1 FROM outcome_changes);
    middle bigint;
  BEGIN
    WHILE low < high LOOP
      middle := low + (high - low) / 2;
      IF EXISTS (
        SELECT FROM (
          SELECT learned_at FROM ${DATED_CHANGES} WHERE xid <= middle AND learned_at IS NOT NULL
          ORDER BY xid DESC, seq DESC LIMIT ${WITNESSES}
        ) AS witness WHERE learned_at >= since - ${MARGIN})
      THEN high := middle;
      ELSE low := middle + 1;
      END IF;
    END LOOP;

    -- The search has judged only outcomes. Notices may lie between the last that it passed over and the next.
    low := coalesce((SELECT max(xid) FROM outcome_changes WHERE xid < high), (SELECT min(xid) FROM feed_notices));
    RETURN QUERY SELECT json_build_object('xid', xid, 'seq', seq - 1)::text FROM (
      (SELECT xid, seq FROM ${DATED_CHANGES} WHERE xid >= high AND learned_at >= since ORDER BY xid, seq LIMIT 1)
      UNION ALL
      (SELECT xid, seq FROM feed_notices WHERE xid >= low AND noticed_at >= since ORDER BY xid, seq LIMIT 1)
    ) AS first WHERE xid < end_xid ORDER BY xid, seq LIMIT 1;
  END;`,
});

/** The place just before the first entry since that time. Undefined if the feed has none below `endXid`. */
export async function placeAtTime(since: Date, endXid: number): Promise<FeedPlace | undefined> {
  const [row] = await firstEntrySince(db(), since.toISOString(), endXid);
  return row && JSON.parse(row.place);
}
