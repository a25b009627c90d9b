import { setTimeout as sleep } from "node:timers/promises";
import type pg from "pg";
import { announcedProcessId } from "@/lib/db/connection";

/** Longer than the pause between a worker's sweeps. */
const QUIET_MS = 2000;

/**
 * A pooler keeps connections under their last user's name.
 * Behind one, only recent work counts.
 */
async function hasInstances(client: pg.Client): Promise<boolean> {
  const { rowCount } = await client.query(
    `SELECT FROM pg_stat_activity
     WHERE datname = current_database() AND application_name = 'landfall' AND pid <> pg_backend_pid()
       AND (pg_backend_pid() = $1 OR state_change > now() - $2 * interval '1 ms')`,
    [announcedProcessId(client), QUIET_MS],
  );
  return Boolean(rowCount);
}

/** A running instance would go on with the sources, leases and key of the data that was replaced. */
export async function refuseWhileInUse(client: pg.Client): Promise<void> {
  if (!(await hasInstances(client))) return;
  // One that has just been stopped takes a moment to leave.
  await sleep(QUIET_MS);
  if (await hasInstances(client))
    throw new Error("The database is in use by a running Landfall: stop every instance first.");
}
