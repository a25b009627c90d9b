import type pg from "pg";
import { announcedProcessId } from "@/lib/db/connection";
import { ANY_APPLICATION_NAME } from "@/lib/db/shares";

/** Longer than the pause between a worker's looks for work, and than an instance takes to leave. */
const QUIET_SECONDS = 2;

/** A running instance would go on with the sources and key of the data that was replaced. */
export async function refuseWhileInUse(client: pg.Client): Promise<void> {
  const { rows } = await client.query(
    `SELECT pg_backend_pid() <> $1 OR EXISTS (
       SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name ~ $2) AS "mayBeInUse"`,
    [announcedProcessId(client), ANY_APPLICATION_NAME],
  );
  if (!rows[0].mayBeInUse) return;

  // A pooler keeps connections under their last user's name, so behind one only work during the wait counts.
  // The transaction holds on to ours, which may be the one that an instance has been using.
  await client.query(`BEGIN; SELECT pg_sleep(${QUIET_SECONDS})`);
  const { rowCount } = await client.query(
    `SELECT FROM pg_stat_activity WHERE datname = current_database() AND application_name ~ $2
       AND pid <> pg_backend_pid() AND (pg_backend_pid() = $1 OR state <> 'idle' OR state_change > now())`,
    [announcedProcessId(client), ANY_APPLICATION_NAME],
  );
  await client.query("COMMIT");
  if (rowCount) throw new Error("The database is in use by a running Landfall: stop every instance first.");
}
