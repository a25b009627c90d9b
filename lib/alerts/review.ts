import { db, type Queryable } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import { destinationFindings } from "./destination-conditions";
import { diskFindings } from "./disk-conditions";
import { fileFindings, storeFindings } from "./file-conditions";
import type { Finding } from "./finding";
import { jobFindings } from "./job-conditions";
import { modelFindings } from "./model-conditions";
import { sourceFindings } from "./source-conditions";
import { spendFindings } from "./spend-conditions";

async function recordFindings(client: Queryable, findings: Finding[], at: Date): Promise<void> {
  const found = JSON.stringify(findings.map((finding) => ({ subjectName: "", ...finding })));
  await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.alerts'))`;

  // One that has cleared keeps its words. It is still marked as seen, which puts off the message of its end.
  await client.$executeRaw`
    UPDATE alerts AS alert SET last_seen_at = greatest(last_seen_at, ${at}::timestamptz),
      title = CASE WHEN cleared_at IS NULL THEN found.title ELSE alert.title END,
      detail = CASE WHEN cleared_at IS NULL THEN found.detail ELSE alert.detail END,
      path = CASE WHEN cleared_at IS NULL THEN found.path ELSE alert.path END
    FROM json_to_recordset(${found}::json)
      AS found (kind text, "subjectId" int, "subjectName" text, title text, detail text, path text)
    WHERE (alert.kind, subject_id, subject_name) = (found.kind, "subjectId", "subjectName")
      AND (cleared_at IS NULL OR announced)`;

  await client.$executeRaw`
    UPDATE alerts SET cleared_at = ${at}::timestamptz WHERE cleared_at IS NULL AND last_seen_at < ${at}::timestamptz`;

  await client.$executeRaw`
    WITH started AS (
      INSERT INTO alerts (kind, subject_id, subject_name, title, detail, path, started_at, last_seen_at, announced)
      SELECT kind, "subjectId", "subjectName", title, detail, path, ${at}::timestamptz, ${at}::timestamptz,
        NOT EXISTS (
          SELECT FROM alerts
          WHERE (kind, subject_id, subject_name) = (found.kind, "subjectId", "subjectName") AND announced)
      FROM json_to_recordset(${found}::json)
        AS found (kind text, "subjectId" int, "subjectName" text, starts boolean, title text, detail text, path text)
      WHERE starts AND NOT EXISTS (
        SELECT FROM alerts WHERE (kind, subject_id, subject_name) = (found.kind, "subjectId", "subjectName")
          AND (cleared_at IS NULL OR cleared_at >= ${at}::timestamptz))
      RETURNING id, announced
    )
    INSERT INTO alert_messages (alert_id, channel_id, phase)
    SELECT started.id, channel.id, 'started' FROM started, alert_channels AS channel WHERE announced`;

  await client.$executeRaw`
    WITH ended AS (
      UPDATE alerts AS alert SET announced = false
      -- One that came back soon after it cleared has to stay away for longer.
      WHERE announced AND last_seen_at < ${at}::timestamptz - CASE WHEN EXISTS (
        SELECT FROM alerts AS earlier
        WHERE (earlier.kind, earlier.subject_id, earlier.subject_name) = (alert.kind, alert.subject_id, alert.subject_name)
          AND earlier.id < alert.id AND earlier.cleared_at > alert.started_at - interval '1 hour'
      ) THEN interval '1 hour' ELSE interval '20 seconds' END
      RETURNING id
    )
    INSERT INTO alert_messages (alert_id, channel_id, phase)
    SELECT ended.id, channel.id, 'cleared' FROM ended, alert_channels AS channel`;
}

/**
 * Opens and clears alerts as their conditions come and go, and queues messages in the same commit. Only
 * the messages are damped: channels hear of an alert's end once its condition has stayed away, and of no
 * return before that. Instances take turns, and none undoes what a later look has found.
 */
export async function reviewAlerts(now = Date.now()): Promise<void> {
  const findings = [
    ...diskFindings(),
    ...(await storeFindings()),
    ...(await destinationFindings(now)),
    ...(await modelFindings(now)),
    ...(await spendFindings(now)),
  ];
  for (const source of await allSources()) {
    findings.push(
      ...(await sourceFindings(source, now)),
      ...(await jobFindings(source, now)),
      ...(await fileFindings(source, now)),
    );
  }
  await db().$transaction((client) => recordFindings(client, findings, new Date(now)));
}
