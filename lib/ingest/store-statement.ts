import type { Verdict } from "@/lib/common/words";
import { defineRoutine } from "@/lib/db/routine";
import { QUEUE_FORWARDS } from "@/lib/forwarding/queue-sql";
import { PACKED_BODY, PACKED_COLUMNS, PACKED_HEADERS } from "./delivery";
import { MERGE_JOB } from "./merge-job";
import { foldRetryClaims } from "./retry-claims";
import { SCHEDULE_POLLS } from "./schedule-polls";

const insertEvents = (rows: string) => `
  INSERT INTO events
    (source_id, dedupe_key, job_id, raw_event, outcome, occurred_at, received_at, delivery_id, poll_body)
  SELECT source_id, dedupe_key, job_id, raw_event, outcome, occurred_at, received_at, id,
    CASE WHEN id IS NULL THEN ${PACKED_BODY} END
  FROM ${rows} ORDER BY source_id, dedupe_key`;

/**
 * Stores a batch of arrivals with their events and jobs. A row `leads` if it is the batch's first for
 * its job; only those reach `events` and `jobs`. Both are written in key order, or two instances would
 * deadlock. An event is new only if its insert returns it, since a check for an existing row cannot see
 * another instance's uncommitted one.
 */
export const storeStatement = defineRoutine<{ position: number; verdict: Verdict; forwarded: boolean }>({
  name: "store_arrivals",
  parameters: "arrivals json, bytes bytea, follow_ups json",
  returns: `"position" int, verdict text, forwarded boolean`,
  body: `
    RETURN QUERY
    WITH input AS (
      SELECT * FROM json_to_recordset(arrivals) AS (
        ${PACKED_COLUMNS}, "position" int, source_id int, received_at timestamptz, reason text,
        first_verdict text, first_reason text, test boolean, job_id text COLLATE "C", raw_event text,
        dedupe_key text COLLATE "C", leads boolean, counts int, copies int, kind text, outcome text,
        expired boolean, occurred_at timestamptz, rank bigint, degraded boolean, overflow boolean,
        model text, outputs jsonb, error jsonb, cost_usd numeric)
    ), new_events AS (
      ${insertEvents("input WHERE leads")}
      ON CONFLICT DO NOTHING
      RETURNING source_id, dedupe_key
    ), sorted AS (
      SELECT *, leads AND (source_id, dedupe_key) IN (SELECT * FROM new_events) AS is_new FROM input
    ), judged AS (
      SELECT sorted.*,
        CASE WHEN dedupe_key IS NULL THEN 'unrecognized' WHEN is_new THEN 'accepted' ELSE 'duplicate' END AS verdict,
        -- A repeat belongs to the stored event's job, or to none if retention has removed that job.
        CASE WHEN stored.found AND NOT stored.revives THEN stored.job_id ELSE sorted.job_id END AS owner_id,
        is_new OR stored.revives IS TRUE AS sets_state
      FROM sorted LEFT JOIN LATERAL (
        -- If someone has asked for a removed job again, the repeat tells it how it ended. Nothing is forwarded.
        SELECT true AS found, job_id, job_id IS NULL
          AND (SELECT true FROM jobs WHERE (source_id, job_id) = (sorted.source_id, sorted.job_id)) IS TRUE AS revives
        FROM events
        WHERE NOT is_new AND (source_id, dedupe_key) = (sorted.source_id, sorted.dedupe_key) LIMIT 1
      ) AS stored ON true
    ), revived_events AS (
      ${insertEvents("judged WHERE leads AND sets_state AND NOT is_new")}
      ON CONFLICT (source_id, dedupe_key) DO UPDATE
      SET job_id = EXCLUDED.job_id, delivery_id = EXCLUDED.delivery_id, poll_body = EXCLUDED.poll_body,
        outcome = EXCLUDED.outcome, received_at = EXCLUDED.received_at
    ), new_deliveries AS (
      INSERT INTO deliveries (id, source_id, received_at, verdict, reason, sent_to, job_id, dedupe_key,
        raw_event, headers, body, body_size, test, first_verdict, first_reason, recovered_at)
      SELECT id, source_id, received_at, verdict, reason, sent_to, coalesce(owner_id, job_id), dedupe_key,
        raw_event, ${PACKED_HEADERS}, ${PACKED_BODY}, body_size, test IS TRUE, first_verdict, first_reason,
        CASE WHEN first_verdict IS NOT NULL THEN now() END
      FROM judged WHERE id IS NOT NULL
    ), merged AS (
      ${MERGE_JOB}
      RETURNING source_id, job_id, outcome_key, outcome, test, created_at, seq
    ), outcome_changed AS (
      SELECT source_id, job_id, outcome_key AS event_key, outcome, created_at, seq FROM merged
      WHERE NOT test AND (source_id, outcome_key) IN (SELECT * FROM new_events)
    ), feed AS (
      INSERT INTO outcome_changes (xid, source_id, job_id, event_key)
      SELECT pg_current_xact_id()::text::bigint, source_id, job_id, event_key FROM outcome_changed
    ), queued AS (
      ${QUEUE_FORWARDS}
    )
    SELECT "position", verdict, EXISTS (SELECT FROM queued) FROM judged;

    ${SCHEDULE_POLLS}

    IF EXISTS (SELECT FROM retry_claims) THEN
      ${foldRetryClaims(
        `SELECT * FROM json_to_recordset(arrivals) AS (source_id int, job_id text COLLATE "C", leads boolean) WHERE leads`,
      )};
    END IF;`,
});
