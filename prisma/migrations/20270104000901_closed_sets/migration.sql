-- NOT VALID spares an upgrade from reading every row, and still checks each row that is written from now on.
-- Each set is one array constant, which Postgres loads for a statement more quickly than a list of values.

ALTER TABLE deliveries
  ADD CHECK (verdict = ANY ('{accepted, duplicate, unrecognized, rejected}')) NOT VALID,
  ADD CHECK (reason = ANY ('{
    no_secret, missing_signature, malformed_signature, invalid_timestamp, timestamp_too_old, timestamp_in_future,
    signature_mismatch, wrong_account, keys_unavailable, unknown_source, body_too_large, unsupported_encoding,
    invalid_json, unknown_event, missing_id, invalid_id}')) NOT VALID,
  ADD CHECK (first_verdict = ANY ('{rejected, unrecognized}')) NOT VALID,
  ADD CHECK (first_reason = ANY ('{
    no_secret, missing_signature, malformed_signature, invalid_timestamp, timestamp_too_old, timestamp_in_future,
    signature_mismatch, wrong_account, keys_unavailable, unknown_source, body_too_large, unsupported_encoding,
    invalid_json, unknown_event, missing_id, invalid_id}')) NOT VALID,
  ADD CHECK (eviction_rank = ANY ('{0, 1, 2, 3}')) NOT VALID;

ALTER TABLE events
  ADD CHECK (outcome = ANY ('{completed, failed, canceled, pending}')) NOT VALID;

ALTER TABLE jobs
  ADD CHECK (outcome = ANY ('{completed, failed, canceled, pending}')) NOT VALID,
  ADD CHECK (via = ANY ('{webhook, poll}')) NOT VALID;

ALTER TABLE rejection_groups
  ADD CHECK (reason = ANY ('{
    no_secret, missing_signature, malformed_signature, invalid_timestamp, timestamp_too_old, timestamp_in_future,
    signature_mismatch, wrong_account, keys_unavailable, unknown_source, body_too_large, unsupported_encoding}')) NOT VALID;

ALTER TABLE job_changes
  ADD CHECK (outcome = ANY ('{completed, failed, canceled, pending}')) NOT VALID;

ALTER TABLE job_summaries
  ADD CHECK (facet = ANY ('{
    all, model, rawEvent, error, degraded, hasDuplicates, hasRetries}')) NOT VALID,
  ADD CHECK (minutes = ANY ('{1440, 240, 60, 15}')) NOT VALID,
  ADD CHECK (outcome = ANY ('{completed, failed, canceled, pending}')) NOT VALID;

ALTER TABLE sources
  ADD CHECK (expired_as = ANY ('{failed, canceled}')) NOT VALID,
  ADD CHECK (uncertain_jobs = ANY ('{ask, import, ignore}')) NOT VALID;

ALTER TABLE destinations
  ADD CHECK (outcomes <@ '{completed, failed, canceled}') NOT VALID;

ALTER TABLE forwards
  ADD CHECK (state = ANY ('{dead, retrying, pending, delivered}')) NOT VALID;

ALTER TABLE polls
  ADD CHECK (reason = ANY ('{expected, in_progress, overflow, details}')) NOT VALID;

ALTER TABLE redeliveries
  ADD CHECK (method = ANY ('{redeliver, poll}')) NOT VALID,
  ADD CHECK (status = ANY ('{asking, asked, polled, failed}')) NOT VALID,
  ADD CHECK (failure = ANY ('{
    unauthorized, forbidden, not_found, rate_limited, unavailable, timeout, malformed, refused}')) NOT VALID;

ALTER TABLE api_budgets
  ADD CHECK (budget = ANY ('{reads, writes}')) NOT VALID,
  ADD CHECK (problem = ANY ('{
    unauthorized, forbidden, not_found, rate_limited, unavailable, timeout, malformed, refused}')) NOT VALID;

ALTER TABLE bulk_runs
  ADD CHECK (state = ANY ('{running, done, canceled, failed}')) NOT VALID;

ALTER TABLE alerts
  ADD CHECK (kind = ANY ('{
    source_rejecting, source_silent, destination_failing, jobs_overdue, jobs_missed, disk_low}')) NOT VALID;

ALTER TABLE alert_channels
  ADD CHECK (format = ANY ('{slack, json}')) NOT VALID;

ALTER TABLE alert_messages
  ADD CHECK (phase = ANY ('{started, cleared}')) NOT VALID;

ALTER TABLE users
  ADD CHECK (role = ANY ('{admin, viewer}')) NOT VALID;

ALTER TABLE access_links
  ADD CHECK (purpose = ANY ('{setup, invitation, sign_in}')) NOT VALID,
  ADD CHECK (role = ANY ('{admin, viewer}')) NOT VALID;

ALTER TABLE api_tokens
  ADD CHECK (scopes <@ '{read, expect, admin}') NOT VALID;

ALTER TABLE audit_entries
  ADD CHECK (actor_kind = ANY ('{member, token, command}')) NOT VALID;
