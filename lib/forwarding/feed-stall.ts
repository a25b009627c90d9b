import { db } from "@/lib/db/client";

const STALLED_AFTER_MS = 60_000;

/**
 * The feed cannot pass a transaction that is still open, in any database on the server. This finds one that has
 * kept an outcome out of it for long. Postgres hides when another user's transaction began.
 */
export async function feedStall(): Promise<{ since: Date; detail: string } | undefined> {
  const [stall] = await db().$queryRaw<{ since: Date; pid: number | null; database: string | null }[]>`
    WITH first_held AS (
      SELECT source_id, event_key FROM outcome_changes
      WHERE xid >= pg_snapshot_xmin(pg_current_snapshot())::text::bigint ORDER BY xid, seq LIMIT 1
    )
    SELECT greatest(event.received_at, holder.xact_start) AS since, holder.pid, holder.datname::text AS database
    FROM first_held
    JOIN events AS event ON (event.source_id, event.dedupe_key) = (first_held.source_id, first_held.event_key)
    LEFT JOIN pg_stat_activity AS holder ON holder.backend_xid = pg_snapshot_xmin(pg_current_snapshot())::xid
    WHERE greatest(event.received_at, holder.xact_start) < ${new Date(Date.now() - STALLED_AFTER_MS)}::timestamptz`;
  if (!stall) return;
  const { since, pid, database } = stall;
  const holder = pid
    ? `Postgres process ${pid}, in the database ${database},`
    : "Something on the database server";
  return {
    since,
    detail: `${holder} has a transaction open. The feed goes on when it ends. Forwards are not held up.`,
  };
}
