import { metadataSpellings } from "@/lib/common/metadata-spellings";
import { db } from "@/lib/db/client";
import type { JobKey } from "@/lib/db/job-keys";
import { defineRoutine } from "@/lib/db/routine";
import { PACKED_EVENTS, type PackedEvents, packEvents, type StoredEvent, unpackEvents } from "./stored-event";
import { type ForwardType, NOTICE_TYPES, type NoticeType } from "./words";

/** The most entries that one scan looks at, however few of them its reader wants. */
export const STRETCH = 5000;

export interface FeedPlace {
  xid: number;
  seq: number;
}

export interface FeedChoice {
  types: readonly ForwardType[];
  sourceIds?: number[];
  /** All must match. */
  metadata?: { key: string; value: string }[];
}

interface EventReference extends JobKey {
  eventKey: string;
  notice?: NoticeType | null;
  noticedAt?: string | null;
}

interface Entry extends FeedPlace, EventReference {
  isDue: boolean;
  isWanted: boolean;
  endsFeed: boolean;
}

const IS_NEXT = "(xid, seq) > (after_xid, after_seq) AND xid < end_xid";

const nextEntries = defineRoutine<{ entries: string | null }>({
  name: "outcome_feed",
  parameters:
    "after_xid bigint, after_seq bigint, end_xid bigint, wanted int, types text[], source_ids int[], pairs jsonb",
  returns: "entries text",
  body: `
    RETURN QUERY SELECT json_agg(chosen ORDER BY xid, seq)::text FROM (
      SELECT xid, seq, source_id AS "sourceId", job_id AS "jobId", event_key AS "eventKey", notice,
        noticed_at AS "noticedAt", is_due AS "isDue", is_wanted AS "isWanted",
        is_last AND number < ${STRETCH} AS "endsFeed"
      FROM (
        SELECT *, row_number() OVER in_turn AS number, lead(xid) OVER in_turn IS NULL AS is_last FROM (
          (SELECT xid, seq, source_id, job_id, event_key, NULL AS notice, NULL::timestamptz AS noticed_at, true AS is_due
           FROM outcome_changes WHERE ${IS_NEXT} ORDER BY xid, seq LIMIT ${STRETCH})
          UNION ALL
          (SELECT xid, seq, source_id, job_id, event_key, notice, noticed_at, due_at <= now() FROM feed_notices
           WHERE ${IS_NEXT} AND types && '{${NOTICE_TYPES}}' ORDER BY xid, seq LIMIT ${STRETCH})
          ORDER BY xid, seq LIMIT ${STRETCH}
        ) AS stretch WINDOW in_turn AS (ORDER BY xid, seq)
      ) AS entry, LATERAL (
        -- The cheapest tests come first.
        SELECT CASE WHEN source_id <> ALL (source_ids) THEN false
          WHEN pairs IS NOT NULL AND (
            SELECT NOT EXISTS (SELECT FROM jsonb_array_elements(pairs) AS spellings
              WHERE (metadata @> (spellings -> 0) OR metadata @> (spellings -> 1)) IS NOT TRUE)
            FROM jobs WHERE (source_id, job_id) = (entry.source_id, entry.job_id)) IS NOT TRUE THEN false
          ELSE (coalesce(notice, (
            SELECT 'job.' || outcome FROM events WHERE (source_id, dedupe_key) = (entry.source_id, entry.event_key)
          )) = ANY (types)) IS TRUE END AS is_wanted
      ) AS test
      WHERE is_wanted OR is_last ORDER BY xid, seq LIMIT wanted
    ) AS chosen;`,
});

/** The next entries that the reader wants. Short of `limit`, it adds the last one that it looked at, to move the cursor to. */
export async function scanFeed(after: FeedPlace, endXid: number, limit: number, choice: FeedChoice) {
  const { types, sourceIds, metadata } = choice;
  const pairs = metadata?.map(({ key, value }) => `[${metadataSpellings(key, value)}]`);
  const filters = [`{${types}}`, sourceIds ? `{${sourceIds}}` : null, pairs ? `[${pairs}]` : null];
  const [row] = await nextEntries(db(), after.xid, after.seq, endXid, limit, ...filters);
  const entries: Entry[] = JSON.parse(row?.entries ?? "[]");
  return { entries, reachesEnd: entries.at(-1)?.endsFeed ?? true };
}

const referencedEvents = defineRoutine<PackedEvents>({
  name: "referenced_events",
  parameters: "wanted json",
  returns: PACKED_EVENTS,
  body: `
    RETURN QUERY ${packEvents(`
      SELECT source_id, job_id COLLATE "C", event_key COLLATE "C", notice, noticed_at, turn, turn - 1 AS extra
      FROM ROWS FROM (
        json_to_recordset(wanted) AS ("sourceId" int, "jobId" text, "eventKey" text, notice text, "noticedAt" timestamptz)
      ) WITH ORDINALITY AS reference (source_id, job_id, event_key, notice, noticed_at, turn)`)};`,
});

/** One whose event is no longer stored is left out. */
export async function readEvents(references: EventReference[]): Promise<Map<unknown, StoredEvent>> {
  if (references.length === 0) return new Map();
  const events = unpackEvents<number>(await referencedEvents(db(), JSON.stringify(references)));
  return new Map(events.map((event) => [references[event.extra], event]));
}
