import { db } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { destinationFindings } from "./destination-conditions";
import { jobFindings } from "./job-conditions";
import { sourceFindings } from "./source-conditions";

/**
 * Opens and clears alerts, and queues their messages in the same commit. Instances take turns at that, so
 * each start and each clearing happens once.
 */
export async function reviewAlerts(now = Date.now()): Promise<void> {
  const findings = await destinationFindings(now);
  for (const source of await allSources()) {
    findings.push(...(await sourceFindings(source, now)), ...(await jobFindings(source, now)));
  }
  const at = new Date(now);
  await db().$transaction([
    db().$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.alerts'))`,
    db().$executeRaw`
      WITH finding AS (
        SELECT * FROM json_to_recordset(${JSON.stringify(findings)}::json)
          AS (kind text, "subjectId" int, starts boolean, title text, detail text, path text)
      ), kept AS (
        UPDATE alerts AS alert SET last_seen_at = ${at}, title = finding.title, detail = finding.detail, path = finding.path
        FROM finding WHERE cleared_at IS NULL AND (alert.kind, subject_id) = (finding.kind, "subjectId")
        RETURNING id, alert.kind, subject_id
      ), started AS (
        INSERT INTO alerts (kind, subject_id, title, detail, path, started_at, last_seen_at)
        SELECT kind, "subjectId", title, detail, path, ${at}::timestamptz, ${at}::timestamptz FROM finding
        WHERE starts AND (kind, "subjectId") NOT IN (SELECT kind, subject_id FROM kept)
        RETURNING id, 'started' AS phase
      ), cleared AS (
        UPDATE alerts AS alert SET cleared_at = ${at}
        WHERE cleared_at IS NULL AND id NOT IN (SELECT id FROM kept)
          -- One that came back soon after it cleared has to stay away for longer.
          AND last_seen_at < ${at}::timestamptz - CASE WHEN EXISTS (
            SELECT FROM alerts AS earlier WHERE (earlier.kind, earlier.subject_id) = (alert.kind, alert.subject_id)
              AND earlier.cleared_at > alert.started_at - interval '1 hour'
          ) THEN interval '1 hour' ELSE interval '20 seconds' END
        RETURNING id, 'cleared' AS phase
      )
      INSERT INTO alert_messages (alert_id, channel_id, phase)
      SELECT changed.id, channel.id, phase
      FROM (TABLE started UNION ALL TABLE cleared) AS changed, alert_channels AS channel`,
  ]);
}
