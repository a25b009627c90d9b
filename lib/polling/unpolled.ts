import { db, Prisma } from "@/lib/db/client";
import { allSources } from "@/lib/sources/cache";
import type { Work } from "@/lib/work/work";
import { apiAccess } from "./api-access";
import { isKeyRefused } from "./budget";

const BATCH_ROWS = 250;
const WHY = "No webhook came in two days, and Landfall had no working API key to poll with.";

/** About as long as polling would have gone on. Expecting a job again leaves its `overdue_at` as it is. */
const HAS_WAITED_ENOUGH = Prisma.sql`given_up_at IS NULL
  AND overdue_at < now() - interval '2 days' AND coalesce(stalled_since, due_at) < now() - interval '2 days'`;

/** Gives up on the overdue jobs of sources that cannot be polled. Their polls stay due, in case a key comes to work. */
export const givingUpOnUnpolled: Work = {
  name: "jobs that cannot be polled",
  everyMs: 60_000,
  async dueKeys() {
    const unpolled: number[] = [];
    for (const source of await allSources()) {
      const access = apiAccess(source);
      if (!access || (await isKeyRefused(access))) unpolled.push(source.id);
    }
    const due = await db().$queryRaw<{ id: number }[]>`
      SELECT id FROM unnest(${unpolled}::int[]) AS source (id) WHERE (
        SELECT true FROM polls WHERE source_id = source.id AND ${HAS_WAITED_ENOUGH} ORDER BY overdue_at LIMIT 1)`;
    return due.map(({ id }) => id);
  },
  async run(claim) {
    const giveUpOnSome = () => db().$executeRaw`
      UPDATE polls SET given_up_at = now(), last_error = ${WHY} WHERE ctid = ANY (ARRAY(
        SELECT polls.ctid FROM polls JOIN jobs USING (source_id, job_id)
        WHERE source_id = ${Number(claim.key)} AND ${HAS_WAITED_ENOUGH}
        ORDER BY overdue_at LIMIT ${BATCH_ROWS} FOR NO KEY UPDATE SKIP LOCKED))`;
    while (claim.carryOn && (await giveUpOnSome()) === BATCH_ROWS);
  },
};
