import { db, Prisma } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { destinationFindings } from "./destination-conditions";
import { jobFindings } from "./job-conditions";
import { sourceFindings } from "./source-conditions";

const tellChannels = (phase: string) => Prisma.sql`
  INSERT INTO alert_messages (alert_id, channel_id, phase)
  SELECT changed.id, channel.id, ${phase} FROM changed, alert_channels AS channel`;

const SAME_SUBJECT = Prisma.raw("(other.kind, other.subject_id) = (alert.kind, alert.subject_id)");

/**
 * Opens and clears alerts as their conditions come and go, and queues messages in the same commit. Only
 * the messages are damped: channels hear of an alert's end once its condition has stayed away, and of no
 * return before that. Instances take turns, and none undoes what a later look has found.
 */
export async function reviewAlerts(now = Date.now()): Promise<void> {
  const findings = await destinationFindings(now);
  for (const source of await allSources()) {
    findings.push(...(await sourceFindings(source, now)), ...(await jobFindings(source, now)));
  }
  const at = Prisma.sql`${new Date(now)}::timestamptz`;
  const found = Prisma.sql`(
    SELECT kind, "subjectId" AS subject_id, starts, title, detail, path
    FROM json_to_recordset(${JSON.stringify(findings)}::json)
      AS (kind text, "subjectId" int, starts boolean, title text, detail text, path text))`;

  await db().$transaction([
    db().$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.alerts'))`,
    db().$executeRaw`
      UPDATE alerts AS alert
      SET last_seen_at = greatest(last_seen_at, ${at}), title = other.title, detail = other.detail, path = other.path
      FROM ${found} AS other WHERE ${SAME_SUBJECT} AND cleared_at IS NULL`,
    db().$executeRaw`
      UPDATE alerts AS alert SET last_seen_at = greatest(last_seen_at, ${at})
      FROM ${found} AS other WHERE ${SAME_SUBJECT} AND announced AND cleared_at IS NOT NULL`,
    db().$executeRaw`UPDATE alerts SET cleared_at = ${at} WHERE cleared_at IS NULL AND last_seen_at < ${at}`,
    db().$executeRaw`
      WITH started AS (
        INSERT INTO alerts (kind, subject_id, title, detail, path, started_at, last_seen_at, announced)
        SELECT kind, subject_id, title, detail, path, ${at}, ${at},
          NOT EXISTS (SELECT FROM alerts AS other WHERE ${SAME_SUBJECT} AND announced)
        FROM ${found} AS alert
        WHERE starts AND NOT EXISTS (
          SELECT FROM alerts AS other WHERE ${SAME_SUBJECT} AND (cleared_at IS NULL OR cleared_at >= ${at}))
        RETURNING id, announced
      ), changed AS (SELECT id FROM started WHERE announced)
      ${tellChannels("started")}`,
    db().$executeRaw`
      WITH changed AS (
        UPDATE alerts AS alert SET announced = false
        -- One that came back soon after it cleared has to stay away for longer.
        WHERE announced AND last_seen_at < ${at} - CASE WHEN EXISTS (
          SELECT FROM alerts AS other
          WHERE ${SAME_SUBJECT} AND other.id < alert.id AND other.cleared_at > alert.started_at - interval '1 hour'
        ) THEN interval '1 hour' ELSE interval '20 seconds' END
        RETURNING id
      )
      ${tellChannels("cleared")}`,
  ]);
}
