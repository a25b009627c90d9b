/** A version 7 UUID for a time, told apart from others by 15 hex digits. */
export const uuidAt = (time: string, digits: string) =>
  `(lpad(to_hex((extract(epoch FROM ${time}) * 1000)::bigint), 12, '0') || '70008' || ${digits})::uuid`;

/** What still waits is not due within a benchmark, so nothing is sent or downloaded. */
const LATER = "now() + interval '30 days'";

/**
 * The destination came five days after the first job, and has missed one job in 1,000 since. It lost one in 2,000,
 * and all of those of a two-hour outage 40 days ago. Attempts are logged for the last week and for every failure.
 */
const forwards = (destinationId: number) => `
  INSERT INTO forwards (destination_id, source_id, job_id, event_key, job_created_at, job_seq, state, queued_at, due_at, attempts)
  SELECT ${destinationId}, source_id, job_id, outcome_key, created_at, seq, state, created_at,
    CASE state WHEN 'retrying' THEN ${LATER} ELSE created_at END,
    CASE state WHEN 'dead' THEN 8 WHEN 'retrying' THEN 3 ELSE 1 + (seq % 200 = 0)::int END
  FROM jobs, LATERAL (SELECT CASE
    WHEN seq % 2000 = 11 OR now() - created_at BETWEEN '960 hours' AND '962 hours' THEN 'dead'
    WHEN seq % 100 = 13 AND created_at > now() - interval '1 day' THEN 'retrying' ELSE 'delivered' END AS state) AS fate
  WHERE seq % 1000 <> 7 AND created_at > now() - interval '85 days' ORDER BY seq;

  INSERT INTO forward_attempts (destination_id, forward_id, number, at, duration_ms, status, error, resend)
  SELECT destination_id, id, number, queued_at + (number - 1) * interval '1 minute', 20 + id % 200,
    CASE WHEN is_success THEN 204 ELSE 503 END, CASE WHEN NOT is_success THEN 'The app answered 503.' END, false
  FROM forwards, generate_series(1, attempts) AS number, LATERAL (SELECT state = 'delivered' AND number = attempts AS is_success) AS result
  WHERE attempts > 1 OR queued_at > now() - interval '7 days';

  UPDATE destinations SET last_delivered_at = now() WHERE id = ${destinationId}`;

/** Copying began 30 days ago, and has lost one file in 500. There are only rows: no store has the bytes. */
const FILES = `
  INSERT INTO files (id, source_id, job_id, job_created_at, job_seq, event_key, position, output, key, secret, state,
    queued_at, deadline, due_at, dead_ends, error, kept_at, sha256, bytes, content_type)
  SELECT ${uuidAt("created_at", "right(hash, 15)")}, source_id, job_id, created_at, seq, event_key, 0, outputs -> 0,
    'seeded/' || hash, hash, state, created_at, CASE state WHEN 'waiting' THEN ${LATER} ELSE created_at + interval '1 day' END,
    CASE state WHEN 'waiting' THEN ${LATER} END, 3 * (state = 'failed')::int,
    CASE state WHEN 'failed' THEN 'The link has expired.' END, CASE state WHEN 'kept' THEN created_at END,
    CASE state WHEN 'kept' THEN hash || hash END, CASE state WHEN 'kept' THEN 200000 + seq % 5000 * 1000 END,
    CASE state WHEN 'kept' THEN 'application/octet-stream' END
  FROM jobs, md5(job_id) AS hash, LATERAL (SELECT CASE WHEN seq % 500 = 17 THEN 'failed'
    WHEN seq % 100 = 19 AND created_at > now() - interval '1 day' THEN 'waiting' ELSE 'kept' END AS state) AS fate
  WHERE outputs IS NOT NULL AND created_at > now() - interval '30 days' ORDER BY seq;

  INSERT INTO file_totals (files, bytes) SELECT count(*), coalesce(sum(bytes), 0) FROM files WHERE state = 'kept'`;

/** A wrong secret for a day, 20 days ago, with five attempts for each job; the jobs' own retries; and a scanner. */
const rejections = (count: number) => `
  WITH rejection AS (
    SELECT source_id, created_at - attempt * interval '1 minute' AS at, job_id, raw_event, NULL AS sent_to,
      CASE WHEN retries > 0 THEN 'timestamp_too_old' ELSE 'signature_mismatch' END AS reason,
      CASE WHEN attempt > 1 THEN 1 WHEN retries > 0 THEN 3 ELSE 2 END AS rank
    FROM plan, generate_series(1, CASE WHEN retries > 0 THEN retries ELSE 5 END) AS attempt
    WHERE retries > 0 OR is_sume AND now() - created_at BETWEEN '20 days' AND '21 days'
    UNION ALL
    SELECT n % 2, now() - interval '90 days' * n / ${Math.ceil(count / 200)}, NULL, NULL,
      CASE n % 2 WHEN 0 THEN 'probe-' || n % 14 END, CASE n % 2 WHEN 0 THEN 'unknown_source' ELSE 'missing_signature' END, 0
    FROM generate_series(1, ${Math.ceil(count / 200)}) AS n
  ), stored AS (
    INSERT INTO deliveries (id, source_id, received_at, verdict, reason, sent_to, job_id, raw_event, headers, body, body_size,
      eviction_rank, body_hash, budgeted_bytes)
    SELECT ${uuidAt("at", "left(md5(at || coalesce(job_id, '')), 15)")}, source_id, at, 'rejected', reason, sent_to, job_id, raw_event,
      CASE WHEN rank = 0 THEN '{}' ELSE json_build_object('content-type', 'application/json',
        'x-sume-webhook-timestamp', extract(epoch FROM at)::bigint::text,
        'x-sume-webhook-signature', 'sume-v1=' || encode(sha256(body), 'hex'))::text END,
      body, length(body), rank, CASE WHEN rank > 1 THEN sha256(body) END, length(body) + 200
    FROM rejection, convert_to(format('{"event":"%s","job_id":"%s"}', raw_event, job_id), 'UTF8') AS body ORDER BY at
    RETURNING source_id, reason, budgeted_bytes
  )
  INSERT INTO rejection_groups (source_id, reason, count, bytes)
  SELECT source_id, reason, count(*), sum(budgeted_bytes) FROM stored GROUP BY 1, 2`;

/** The jobs enter the feed below zero, as restored ones do, so that they come before whatever arrives later. */
const feed = (count: number) => `
  INSERT INTO outcome_changes (xid, source_id, job_id, event_key)
  SELECT seq - ${count + 1}, source_id, job_id, outcome_key FROM jobs ORDER BY seq`;

/** Statements for what surrounds `count` seeded jobs. They read `jobs` and the seed's own table, `plan`. */
export const seedTraffic = (destinationId: number, count: number) =>
  [forwards(destinationId), FILES, rejections(count), feed(count)].join(";");
