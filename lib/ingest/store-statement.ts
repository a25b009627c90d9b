import type { Verdict } from "@/lib/common/words";
import { defineRoutine } from "@/lib/db/routine";
import { OUTPUTS_DELETED } from "@/lib/providers/types";
import { URL_MODEL_RANK } from "./model-rank";

/**
 * Stores a batch of arrivals with their events, jobs, forwards and files. Only the batch's first arrival for a job
 * reaches `events` and `jobs`; the others are exact copies of it.
 *
 * Rows are written in key order, or two instances would deadlock. They are looked up by key and never
 * joined, since a join planned while a table was small would go on scanning it.
 */
export const storeStatement = defineRoutine<{ verdicts: Verdict[] | null; forwarded: boolean }>({
  name: "store_arrivals",
  parameters: "arrivals json, bytes bytea, follow_ups json, assumed_kinds jsonb",
  returns: "verdicts text[], forwarded boolean",
  body: `
  DECLARE
    erased_or_pruned_jobs json;
    reattached_events json;
    copied_source_ids int[];
    copied_job_ids text[];
    inline_results json;
    other_jobs_with_files json;
    -- In a statement on files, the name would mean a column.
    arrived_bytes ALIAS FOR bytes;
    touched record;
  BEGIN
    WITH arrival AS (
      SELECT * FROM json_to_recordset(arrivals) AS (
        "position" int, source_id int, received_at timestamptz, is_first_for_job boolean, test boolean,
        -- The delivery; id is null for a poll. Its headers and body are slices of the parameter bytes.
        id uuid, sent_to text, query text, headers_at int, body_at int, body_length int, body_size int,
        reason text, first_verdict text, first_reason text, duplicates_if_new int, duplicates_if_repeat int,
        -- The event; dedupe_key is null if the body was not recognized.
        job_id text COLLATE "C", dedupe_key text COLLATE "C", raw_event text, kind text, outcome text,
        outcome_is_by_name boolean, occurred_at timestamptz, rank bigint, degraded boolean, overflow boolean,
        model text, outputs jsonb, error jsonb, cost_usd numeric, details_read boolean, prompt text,
        submitted_at timestamptz, started_at timestamptz, ended_at timestamptz, compute_seconds numeric, output_count int,
        -- What the query of the webhook URL says of the job.
        url_metadata jsonb, url_model text,
        -- Whether its outputs are to be copied, and where in the parameter bytes the inline ones are.
        is_copied boolean, inline json)

    -- An event is new only if this returns it: a check for a row cannot see another instance's uncommitted one.
    ), new_event AS (
      INSERT INTO events
        (source_id, dedupe_key, job_id, raw_event, outcome, occurred_at, received_at, delivery_id, poll_body)
      SELECT source_id, dedupe_key, job_id, raw_event, outcome, occurred_at, received_at, id,
        CASE WHEN id IS NULL THEN substring(bytes FROM body_at FOR body_length) END
      FROM arrival WHERE is_first_for_job ORDER BY source_id, dedupe_key
      ON CONFLICT DO NOTHING
      RETURNING source_id, dedupe_key

    ), judged_arrival AS (
      SELECT arrival.*,
        CASE WHEN dedupe_key IS NULL THEN 'unrecognized' WHEN is_new THEN 'accepted' ELSE 'duplicate' END AS verdict,
        -- A repeat belongs to the stored event's job, or to none if retention has removed that job.
        CASE WHEN stored.found AND NOT stored.is_expected_again THEN stored.job_id ELSE arrival.job_id END AS owner_id,
        -- A removed job that someone expects again learns its outcome from a repeat. Nothing is forwarded.
        is_new OR stored.is_expected_again IS TRUE AS is_new_to_job
      FROM (
        SELECT *, is_first_for_job AND (source_id, dedupe_key) IN (SELECT * FROM new_event) AS is_new FROM arrival
        OFFSET 0
      ) AS arrival LEFT JOIN LATERAL (
        SELECT true AS found, job_id, job_id IS NULL
          AND (SELECT true FROM jobs WHERE (source_id, job_id) = (arrival.source_id, arrival.job_id)) IS TRUE
          AS is_expected_again
        FROM events
        WHERE NOT is_new AND (source_id, dedupe_key) = (arrival.source_id, arrival.dedupe_key) LIMIT 1
      ) AS stored ON true

    -- Each rule takes a maximum over what has arrived, so the order makes no difference. A repeat has rank -1.
    ), merged_job AS (
      INSERT INTO jobs AS job (source_id, job_id, created_at, updated_at, kind, outcome, raw_event, via,
        occurred_at, event_key, event_rank, outcome_key, degraded, overflow, test, model, model_rank, outputs,
        error, cost_usd, details_read, prompt, submitted_at, started_at, ended_at, outcome_arrived_at, compute_seconds,
        output_count, metadata, url_metadata, duplicates)
      SELECT source_id, owner_id, received_at, received_at, kind,
        -- What a name means may have been changed since, which is no disagreement of the provider's.
        CASE WHEN outcome_is_by_name AND NOT is_new_to_job THEN 'pending' ELSE outcome END,
        raw_event, CASE WHEN id IS NULL THEN 'poll' ELSE 'webhook' END, occurred_at, dedupe_key,
        CASE WHEN is_new_to_job THEN rank ELSE -1 END,
        CASE WHEN is_new_to_job AND outcome <> 'pending' THEN dedupe_key END,
        degraded IS TRUE, overflow IS TRUE, test IS TRUE, coalesce(model, url_model),
        CASE WHEN is_new_to_job AND model IS NOT NULL THEN rank
          WHEN model IS NULL AND url_model IS NOT NULL THEN ${URL_MODEL_RANK} ELSE -1 END,
        outputs, error, cost_usd, details_read IS TRUE, prompt, submitted_at, started_at, ended_at,
        CASE WHEN is_new_to_job AND outcome <> 'pending' THEN received_at END, compute_seconds, output_count,
        url_metadata, coalesce(url_metadata, CASE WHEN id IS NOT NULL THEN '{}'::jsonb END),
        CASE WHEN is_new THEN duplicates_if_new ELSE duplicates_if_repeat END
      FROM judged_arrival WHERE is_first_for_job AND owner_id IS NOT NULL ORDER BY source_id, owner_id
      ON CONFLICT (source_id, job_id) DO UPDATE SET
        updated_at = GREATEST(job.updated_at, EXCLUDED.updated_at),
        duplicates = job.duplicates + EXCLUDED.duplicates,
        details_read = job.details_read OR EXCLUDED.details_read,
        -- What a new event brings to an erased job is erased once it has been forwarded.
        prompt = CASE WHEN job.erased_at IS NULL OR EXCLUDED.event_rank >= 0 THEN GREATEST(job.prompt, EXCLUDED.prompt)
          ELSE job.prompt END,
        submitted_at = LEAST(job.submitted_at, EXCLUDED.submitted_at),
        started_at = LEAST(job.started_at, EXCLUDED.started_at),
        ended_at = GREATEST(job.ended_at, EXCLUDED.ended_at),
        outcome_arrived_at = LEAST(job.outcome_arrived_at, EXCLUDED.outcome_arrived_at),
        compute_seconds = GREATEST(job.compute_seconds, EXCLUDED.compute_seconds),
        conflicting = job.conflicting
          OR (EXCLUDED.outcome <> job.outcome AND 'pending' NOT IN (EXCLUDED.outcome, job.outcome)),
        cost_usd = CASE WHEN EXCLUDED.event_rank >= 0 THEN GREATEST(job.cost_usd, EXCLUDED.cost_usd)
          ELSE coalesce(job.cost_usd, EXCLUDED.cost_usd) END,
        -- The one exception to maxima. A query is not signed, so a replay under another one must change nothing.
        url_metadata = coalesce(job.url_metadata, CASE WHEN job.erased_at IS NULL THEN EXCLUDED.url_metadata END),
        metadata = CASE WHEN job.url_metadata IS NULL AND job.erased_at IS NULL AND EXCLUDED.metadata IS NOT NULL
          THEN EXCLUDED.metadata || coalesce(job.metadata, '{}') ELSE job.metadata END,
        model = CASE WHEN EXCLUDED.model_rank = ${URL_MODEL_RANK}
            THEN coalesce(job.model, CASE WHEN job.url_metadata IS NULL AND job.erased_at IS NULL THEN EXCLUDED.model END)
          WHEN job.model_rank = ${URL_MODEL_RANK}
            OR EXCLUDED.model_rank >= 0 AND (EXCLUDED.model_rank, EXCLUDED.model) > (job.model_rank, job.model)
            THEN coalesce(EXCLUDED.model, job.model)
          ELSE coalesce(job.model, EXCLUDED.model) END,
        model_rank = CASE WHEN EXCLUDED.model IS NULL THEN job.model_rank WHEN job.model IS NULL THEN EXCLUDED.model_rank
          ELSE GREATEST(job.model_rank, EXCLUDED.model_rank) END,
        (event_key, event_rank, outcome, outcome_key, raw_event, via, occurred_at, kind, overflow, degraded, error,
          output_count, outputs) = (
          SELECT
            CASE WHEN outranks THEN EXCLUDED.event_key ELSE job.event_key END AS event_key,
            CASE WHEN outranks THEN EXCLUDED.event_rank ELSE job.event_rank END AS event_rank,
            CASE WHEN outranks THEN EXCLUDED.outcome ELSE job.outcome END AS outcome,
            CASE WHEN outranks AND EXCLUDED.outcome <> job.outcome THEN EXCLUDED.outcome_key
              ELSE job.outcome_key END AS outcome_key,
            CASE WHEN outranks THEN EXCLUDED.raw_event ELSE job.raw_event END AS raw_event,
            CASE WHEN outranks THEN EXCLUDED.via ELSE job.via END AS via,
            CASE WHEN outranks THEN EXCLUDED.occurred_at
              WHEN repeats THEN coalesce(job.occurred_at, EXCLUDED.occurred_at)
              ELSE job.occurred_at END AS occurred_at,
            CASE WHEN job.kind = assumed_kind OR (outranks AND NOT kind_is_overruled) THEN EXCLUDED.kind
              ELSE job.kind END AS kind,
            CASE WHEN outranks THEN EXCLUDED.overflow
              WHEN repeats THEN job.overflow AND EXCLUDED.overflow
              ELSE job.overflow END AS overflow,
            CASE WHEN outranks OR restores_result THEN EXCLUDED.degraded
              ELSE job.degraded OR marks_degraded END AS degraded,
            CASE WHEN outranks OR restores_result THEN EXCLUDED.error
              WHEN marks_degraded AND is_poll THEN merge_errors(EXCLUDED.error, job.error, false)
              WHEN adds_details AND (marks_degraded OR job.degraded OR NOT EXCLUDED.degraded)
                THEN merge_errors(job.error, EXCLUDED.error, is_poll)
              ELSE job.error END AS error,
            CASE WHEN outranks THEN EXCLUDED.output_count
              WHEN repeats THEN GREATEST(job.output_count, EXCLUDED.output_count)
              ELSE job.output_count END AS output_count,
            CASE WHEN outranks THEN new_outputs
              WHEN NOT repeats OR new_outputs IS NULL OR new_outputs = job.outputs THEN job.outputs
              WHEN job.outputs IS NULL THEN new_outputs
              -- The links that last longest; in a tie a poll's, which are the provider's present ones.
              WHEN (outputs_live_until(new_outputs), is_poll) > (outputs_live_until(job.outputs), false)
                THEN new_outputs
              ELSE job.outputs END AS outputs
          FROM (SELECT
            EXCLUDED.event_rank >= 0
              AND (EXCLUDED.event_rank, EXCLUDED.event_key) > (job.event_rank, job.event_key) AS outranks,
            -- It is the event that the job's state came from, and agrees with it.
            (EXCLUDED.event_key = job.event_key AND EXCLUDED.outcome IN (job.outcome, 'pending')
              AND job.erased_at IS NULL) IS TRUE AS repeats,
            EXCLUDED.via = 'poll' AS is_poll,
            assumed_kinds ->> job.source_id::text AS assumed_kind
          OFFSET 0) AS arriving, LATERAL (SELECT
            -- A reading made after the provider deleted the result yields to any other.
            repeats AND EXCLUDED.error ->> 'code' IS DISTINCT FROM '${OUTPUTS_DELETED}' AS adds_details,
            (EXCLUDED.kind = assumed_kind AND job.kind <> assumed_kind) IS TRUE AS kind_is_overruled
          ) AS reading, LATERAL (SELECT
            adds_details AND job.error ->> 'code' = '${OUTPUTS_DELETED}' AS restores_result,
            -- A poll and a webhook add to each other, but of two webhooks the first decides.
            adds_details AND EXCLUDED.degraded AND (is_poll OR job.via = 'poll') AS marks_degraded,
            CASE WHEN kind_is_overruled THEN outputs_without_expiry(EXCLUDED.outputs)
              ELSE EXCLUDED.outputs END AS new_outputs
          ) AS effect)
      RETURNING source_id, job_id, outcome_key, outcome, test, created_at, seq, erased_at IS NOT NULL AS is_erased,
        -- A repeat inserts a row only if pruning removed the job after this statement began.
        event_key IS NOT NULL AND event_rank < 0 AS is_pruned

    ), erased_or_pruned_job AS (
      SELECT source_id, job_id, is_pruned FROM merged_job WHERE is_erased OR is_pruned

    ), new_delivery AS (
      INSERT INTO deliveries (id, source_id, received_at, occurred_at, verdict, reason, sent_to, job_id, dedupe_key,
        raw_event, body_size, test, first_verdict, first_reason, recovered_at, query, headers, body)
      SELECT id, source_id, received_at, occurred_at, verdict, reason, sent_to, coalesce(owner_id, job_id), dedupe_key,
        raw_event, body_size, test IS TRUE, first_verdict, first_reason,
        CASE WHEN first_verdict IS NOT NULL THEN now() END, CASE WHEN keeps_content THEN query END,
        CASE WHEN keeps_content THEN convert_from(substring(bytes FROM headers_at FOR body_at - headers_at), 'UTF8')
          ELSE '{}' END,
        CASE WHEN keeps_content THEN substring(bytes FROM body_at FOR body_length) END
      FROM judged_arrival, LATERAL (
        -- Content that was erased or pruned does not come back. A new event's is needed for its forwards.
        SELECT CASE verdict WHEN 'accepted' THEN true
          WHEN 'duplicate' THEN owner_id IS NOT NULL
            AND (source_id, owner_id) NOT IN (SELECT source_id, job_id FROM erased_or_pruned_job)
          ELSE (SELECT erased_at FROM jobs
            WHERE (source_id, job_id) = (judged_arrival.source_id, judged_arrival.job_id)) IS NULL
        END AS keeps_content
      ) AS content
      WHERE id IS NOT NULL

    ), changed_outcome AS (
      SELECT * FROM merged_job WHERE NOT test AND (source_id, outcome_key) IN (SELECT * FROM new_event)

    ), feed_entry AS (
      INSERT INTO outcome_changes (xid, source_id, job_id, event_key)
      SELECT pg_current_xact_id()::text::bigint, source_id, job_id, outcome_key FROM changed_outcome

    -- Destinations are only read, so instances that store at the same time wait for nothing here.
    ), new_forward AS (
      INSERT INTO forwards (destination_id, source_id, job_id, event_key, job_created_at, job_seq)
      SELECT destination.id, source_id, job_id, outcome_key, changed.created_at, seq
      FROM destinations AS destination JOIN changed_outcome AS changed
        ON takes_forward(destination.source_ids, destination.outcomes, destination.events, changed.source_id, changed.outcome)
      WHERE destination.deleted_at IS NULL
      RETURNING 1
    )
    SELECT array_agg(verdict ORDER BY "position"), EXISTS (SELECT FROM new_forward),
      json_agg(judged_arrival) FILTER (WHERE is_first_for_job AND is_new_to_job AND NOT is_new),
      (SELECT json_agg(erased_or_pruned_job) FROM erased_or_pruned_job
        WHERE is_pruned OR (source_id, job_id) IN (SELECT source_id, owner_id FROM judged_arrival WHERE is_new_to_job)),
      array_agg(source_id) FILTER (WHERE is_copied), array_agg(job_id) FILTER (WHERE is_copied),
      json_agg(inline) FILTER (WHERE inline IS NOT NULL),
      json_agg(json_build_object('source_id', source_id, 'job_id', job_id)) FILTER (
        WHERE CASE WHEN is_first_for_job AND is_copied IS NULL AND outcome <> 'pending' AND EXISTS (SELECT FROM files) THEN (
          SELECT true FROM files WHERE (source_id, job_id) = (judged_arrival.source_id, judged_arrival.job_id) LIMIT 1) END)
    INTO verdicts, forwarded, reattached_events, erased_or_pruned_jobs, copied_source_ids, copied_job_ids, inline_results,
      other_jobs_with_files
    FROM judged_arrival;

    -- The jobs are locked by now. What follows sees rows that were committed while it waited for those locks.

    -- A bare dedupe key gets its job back, if that is expected again.
    IF reattached_events IS NOT NULL THEN
      FOR touched IN
        SELECT * FROM json_to_recordset(reattached_events) AS (source_id int, dedupe_key text COLLATE "C",
          job_id text, id uuid, outcome text, received_at timestamptz, body_at int, body_length int)
      LOOP
        UPDATE events
        SET job_id = touched.job_id, delivery_id = touched.id, outcome = touched.outcome, received_at = touched.received_at,
          poll_body = CASE WHEN touched.id IS NULL THEN substring(bytes FROM touched.body_at FOR touched.body_length) END
        WHERE (source_id, dedupe_key) = (touched.source_id, touched.dedupe_key);
      END LOOP;
    END IF;

    -- A pruned job stays gone. An erased one has its new event erased once that has been forwarded.
    IF erased_or_pruned_jobs IS NOT NULL THEN
      FOR touched IN
        SELECT * FROM json_to_recordset(erased_or_pruned_jobs)
          AS (source_id int, job_id text COLLATE "C", is_pruned boolean)
        ORDER BY source_id, job_id
      LOOP
        IF touched.is_pruned THEN
          DELETE FROM jobs WHERE (source_id, job_id) = (touched.source_id, touched.job_id);
        ELSE
          INSERT INTO retention_holds (source_id, job_id, erase) VALUES (touched.source_id, touched.job_id, true)
          ON CONFLICT (source_id, job_id) DO UPDATE SET erase = true, check_at = clock_timestamp();
        END IF;
      END LOOP;
    END IF;

    -- An hour is the shortest life that a provider is known to give its links.
    IF copied_job_ids IS NOT NULL THEN
      PERFORM queue_files(copied_source_ids, copied_job_ids, '1 hour');
    END IF;

    -- Files follow their job also when an event has no outputs, or when copying has been turned off since.
    IF other_jobs_with_files IS NOT NULL THEN
      PERFORM rematch_files(job)
      FROM json_to_recordset(other_jobs_with_files) AS wanted (source_id int, job_id text COLLATE "C"), LATERAL (
        SELECT jobs AS job FROM jobs WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) AND erased_at IS NULL LIMIT 1
      ) AS found;
    END IF;

    IF inline_results IS NOT NULL THEN
      FOR touched IN
        SELECT result.* FROM json_array_elements(inline_results) AS of_job,
          json_to_recordset(of_job)
            AS result (source_id int, job_id text COLLATE "C", place int, sha256 text, at int, length int)
      LOOP
        UPDATE files SET inline = substring(arrived_bytes FROM touched.at FOR touched.length), state = 'waiting', due_at = NULL
        WHERE (source_id, job_id, position) = (touched.source_id, touched.job_id, touched.place)
          AND output_link(output) = touched.sha256 AND state IN ('waiting', 'failed') AND inline IS NULL;
      END LOOP;
    END IF;

    -- Stop waiting for the jobs that have finished.
    IF EXISTS (SELECT FROM polls) THEN
      FOR touched IN
        SELECT source_id, job_id
        FROM json_to_recordset(arrivals) AS arrival (source_id int, job_id text COLLATE "C", is_first_for_job boolean)
        WHERE CASE WHEN is_first_for_job
          AND (SELECT overdue_at IS NOT NULL FROM polls WHERE (source_id, job_id) = (arrival.source_id, arrival.job_id))
          THEN (SELECT outcome <> 'pending' FROM jobs WHERE (source_id, job_id) = (arrival.source_id, arrival.job_id)) END
      LOOP
        DELETE FROM polls WHERE (source_id, job_id) = (touched.source_id, touched.job_id);
      END LOOP;
    END IF;

    -- Schedule the polls that the batch calls for, where the merged job still needs them.
    IF follow_ups IS NOT NULL THEN
      INSERT INTO polls (source_id, job_id, reason, due_at, overdue_at)
      SELECT source_id, job_id, reason, now() + delay * interval '1 s',
        CASE WHEN reason = 'in_progress' THEN now() + delay * interval '1 s' END
      FROM json_to_recordset(follow_ups) AS wanted (source_id int, job_id text COLLATE "C", reason text, delay int),
      LATERAL (
        SELECT outcome, overflow, erased_at, details_read FROM jobs
        WHERE (source_id, job_id) = (wanted.source_id, wanted.job_id) LIMIT 1
      ) AS job
      WHERE CASE reason
        WHEN 'in_progress' THEN job.outcome = 'pending'
        WHEN 'overflow' THEN job.overflow AND job.erased_at IS NULL
        ELSE job.outcome <> 'pending' AND job.erased_at IS NULL AND job.details_read IS NOT TRUE
      END
      ORDER BY source_id, job_id
      ON CONFLICT DO NOTHING;
    END IF;

    IF EXISTS (SELECT FROM retry_claims) THEN
      PERFORM fold_retry_claims(array_agg(source_id), array_agg(job_id))
      FROM json_to_recordset(arrivals) AS (source_id int, job_id text, is_first_for_job boolean)
      WHERE is_first_for_job;
    END IF;

    RETURN NEXT;
  END;`,
});
