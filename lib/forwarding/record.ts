import type { Queryable } from "@/lib/db/client";
import { defineRoutine } from "@/lib/db/routine";
import type { Handled } from "@/lib/work/drain";
import type { DueForward } from "./due";
import { type Breaker, breakerAfter, forwardAfter, retryFrom } from "./policy";
import type { Posted } from "./post";
import { retryNow } from "./retry-now";
import type { Signed } from "./target";

export type Attempt = Posted & Partial<Signed> & { at: Date; head?: string; rawSha256?: string };

/**
 * A forward that was resent while its attempt was under way stays as the resend left it. The heads of the bodies
 * come a line each, since inside the JSON they would be escaped and parsed again.
 */
const storeAttempts = defineRoutine({
  name: "record_attempts",
  parameters: "destination int, attempted json, heads text",
  returns: "stored boolean",
  body: `
    WITH attempt AS (
      SELECT *, string_to_table AS head FROM ROWS FROM (json_to_recordset(attempted) AS (
        id bigint, resends int, at timestamptz, "durationMs" int, status int, error text, reply text,
        state text, failures int, "failingSince" timestamptz, "dueAt" timestamptz, "notBefore" timestamptz,
        url text, "hiddenHeaders" text, "signedAt" bigint, signature text, "rawSha256" text
      ), string_to_table(heads, chr(10), ''))
    ), updated AS (
      UPDATE forwards AS forward SET attempts = attempts + 1,
        state = CASE forward.resends WHEN attempt.resends THEN attempt.state ELSE forward.state END,
        failures = CASE forward.resends WHEN attempt.resends THEN attempt.failures ELSE forward.failures END,
        due_at = coalesce(CASE forward.resends WHEN attempt.resends THEN "dueAt" END, due_at),
        failing_since = CASE forward.resends WHEN attempt.resends THEN "failingSince" END,
        not_before = CASE forward.resends WHEN attempt.resends THEN "notBefore" END
      FROM attempt WHERE (forward.destination_id, forward.id) = (destination, attempt.id)
        -- Redundant, but a plan made while the table was small could otherwise read all the destination's rows.
        AND forward.id = ANY (ARRAY(SELECT id FROM attempt))
      RETURNING forward.attempts, attempt.*, decode("rawSha256", 'hex') AS raw_sha256
    )
    INSERT INTO forward_attempts (destination_id, forward_id, number, at, duration_ms, status, error, reply, resend,
      url, hidden_headers, signed_at, signature, head_in, head, raw_sha256)
    SELECT destination, id, attempts, at, "durationMs", status, error, reply, resends > 0,
      url, "hiddenHeaders", "signedAt", signature, coalesce(repeated, attempts),
      CASE WHEN repeated IS NULL THEN head END, CASE WHEN repeated IS NULL THEN raw_sha256 END
    FROM (
      SELECT *, CASE WHEN attempts > 1 THEN (
        SELECT number FROM (
          SELECT * FROM forward_attempts WHERE (destination_id, forward_id) = (destination, updated.id) AND number = (
            SELECT head_in FROM forward_attempts
            WHERE (destination_id, forward_id, number) = (destination, updated.id, updated.attempts - 1))
          LIMIT 1
        ) AS earlier
        WHERE earlier.head = updated.head AND earlier.raw_sha256 IS NOT DISTINCT FROM updated.raw_sha256
      ) END AS repeated
      FROM updated OFFSET 0
    ) AS compared;`,
});

/** Stores attempts, and moves their forwards and the destination's circuit breaker on. */
export async function recordAttempts(
  client: Queryable,
  id: number,
  attempts: Handled<DueForward, Attempt>[],
) {
  // Whoever changes many of a destination's forwards locks it first, so they cannot deadlock.
  const [locked] = await client.$queryRaw<(Breaker & { now: Date })[]>`
    SELECT now(), failures, failing_since AS "failingSince", last_error AS "lastError",
      last_delivered_at AS "lastDeliveredAt", probe_at AS "probeAt"
    FROM destinations WHERE id = ${id} FOR NO KEY UPDATE`;
  if (!locked) return;
  const { now, ...before } = locked;

  const rows = attempts.map(({ item, result }) => {
    const { at, durationMs, status, error, reply, signedAt, signature, rawSha256 } = result;
    const { url, hiddenHeaders } = item.target.shown;
    const { id, resends } = item;
    const next = forwardAfter(item, result, now);
    return {
      id,
      resends,
      at,
      durationMs,
      status,
      error,
      reply,
      url,
      hiddenHeaders,
      signedAt,
      signature,
      rawSha256,
      ...next,
    };
  });
  const since = rows.some(({ error }) => error === null) && retryFrom(before, now);
  if (since) await retryNow(client, id, since);
  const heads = attempts.map(({ result }) => result.head ?? "").join("\n");
  await storeAttempts(client, id, JSON.stringify(rows), heads);

  const data = attempts.reduce(
    (breaker, { item, result }) => breakerAfter(breaker, item, result, now),
    before,
  );
  await client.destination.updateMany({ where: { id }, data });
}
