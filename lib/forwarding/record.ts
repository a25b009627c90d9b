import { db } from "@/lib/db/client";
import { defineRoutine } from "@/lib/db/routine";
import type { DueForward } from "./due";
import { LEASE_SECONDS } from "./lease";
import { backoffSeconds, FAILURES_BEFORE_PROBING, GIVE_UP_AFTER, MAX_EARLY_RETRIES } from "./policy";
import type { Posted } from "./post";

export interface Attempted {
  forward: DueForward;
  at: number;
  posted: Posted;
}

/** With fewer failures in a row there was no outage to speak of, and a first retry keeps its few seconds. */
const FAILURES_OF_AN_OUTAGE = 3;

/** The failures in a row that count against a destination, after one more attempt. */
function failuresAfter(failures: number, { forward, posted }: Attempted): number {
  if (posted.error === null) return 0;
  return posted.connected && forward.earlyRetries >= MAX_EARLY_RETRIES ? failures : failures + 1;
}

const record = defineRoutine<{ held: boolean }>({
  name: "record_attempts",
  parameters: `destination int, holder uuid, attempted json, delivered boolean, failed_since_then int,
    latest_error text, asked_wait float8`,
  returns: "held boolean",
  body: `
    DECLARE failed_before int;
    BEGIN
      -- Whoever changes many of a destination's forwards locks it first, so they cannot deadlock.
      SELECT failures INTO failed_before FROM destinations
      WHERE id = destination AND lease_holder = holder FOR NO KEY UPDATE;
      IF NOT FOUND THEN RETURN; END IF;

      UPDATE destinations SET
        lease_until = clock_timestamp() + interval '${LEASE_SECONDS} seconds',
        failures = failed_since_then + CASE WHEN delivered THEN 0 ELSE failures END,
        failing_since = CASE WHEN failed_since_then = 0 AND delivered THEN NULL WHEN delivered THEN now()
          WHEN failed_since_then > 0 THEN coalesce(failing_since, now()) ELSE failing_since END,
        last_error = coalesce(latest_error, last_error),
        last_delivered_at = CASE WHEN delivered THEN now() ELSE last_delivered_at END,
        probe_at = CASE
          WHEN failed_since_then + CASE WHEN delivered THEN 0 ELSE failures END < ${FAILURES_BEFORE_PROBING} THEN NULL
          -- Retries that fail must not keep putting off the next probe.
          WHEN latest_error IS NULL OR (probe_at > now() AND asked_wait = 0) THEN probe_at
          ELSE now() + greatest(asked_wait * interval '1 second', interval '1 second',
            least((now() - coalesce(failing_since, now())) / 20, interval '10 seconds')) END
      WHERE id = destination;

      WITH attempt AS (
        SELECT * FROM json_to_recordset(attempted) AS (id bigint, resends int, at float8, ms int, status int,
          error text, reply text, backoff float8, asked float8, connected boolean)
      ), updated AS (
        -- A forward that was resent while this attempt was under way stays as the resend left it.
        UPDATE forwards AS forward SET attempts = attempts + 1,
          state = CASE WHEN forward.resends <> attempt.resends THEN state WHEN error IS NULL THEN 'delivered'
            WHEN failing_since < now() - ${GIVE_UP_AFTER} THEN 'dead' ELSE 'retrying' END,
          due_at = CASE WHEN forward.resends <> attempt.resends OR error IS NULL THEN due_at
            ELSE now() + greatest(backoff, asked) * interval '1 second' END,
          failures = failures + (forward.resends = attempt.resends AND error IS NOT NULL)::int,
          failing_since = CASE WHEN error IS NOT NULL THEN coalesce(failing_since, now()) END,
          not_before = now() + asked * interval '1 second',
          early_retries = CASE WHEN connected THEN early_retries ELSE 0 END
        FROM attempt WHERE (forward.destination_id, forward.id) = (destination, attempt.id)
          -- Redundant, but a plan made while the table was small could otherwise read all the destination's rows.
          AND forward.id = ANY (ARRAY(SELECT id FROM attempt))
        RETURNING forward.attempts, attempt.*
      )
      INSERT INTO forward_attempts (destination_id, forward_id, number, at, duration_ms, status, error, reply, resend)
      SELECT destination, id, attempts, to_timestamp(at / 1000), ms, status, error, reply, resends > 0 FROM updated;

      IF delivered AND failed_before > 0 THEN
        UPDATE forwards SET due_at = greatest(now(), not_before), early_retries = early_retries + 1
        WHERE destination_id = destination AND state = 'retrying' AND due_at > now()
          AND due_at > coalesce(not_before, now()) AND early_retries < ${MAX_EARLY_RETRIES}
          AND (failures > 1 OR failed_before >= ${FAILURES_OF_AN_OUTAGE});
      END IF;
      RETURN QUERY SELECT true;
    END;`,
});

function toRow({ forward, at, posted }: Attempted) {
  return {
    id: forward.id,
    resends: forward.resends,
    at,
    ms: posted.durationMs,
    status: posted.status,
    error: posted.error ?? undefined,
    reply: posted.reply ?? undefined,
    backoff: posted.error === null ? undefined : backoffSeconds(forward.failures + 1),
    asked: posted.retryAfterSeconds || undefined,
    connected: posted.connected,
  };
}

/**
 * Stores attempts in the order in which they ended, moves their forwards on, lets the backlog go if the
 * destination answers again, and renews the lease. False if the lease has been lost.
 */
export async function recordAttempts(destinationId: number, holder: string, attempts: Attempted[]) {
  const lastFailure = attempts.findLast(({ posted }) => posted.error !== null)?.posted;
  const rows = await record(
    db(),
    destinationId,
    holder,
    JSON.stringify(attempts.map(toRow)),
    attempts.some(({ posted }) => posted.error === null),
    attempts.reduce(failuresAfter, 0),
    lastFailure?.error ?? null,
    lastFailure?.retryAfterSeconds ?? 0,
  );
  return rows.length > 0;
}
