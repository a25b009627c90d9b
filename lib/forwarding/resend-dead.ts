import type { BulkKind } from "@/lib/bulk/kind";
import { startBulkRun } from "@/lib/bulk/runs";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { db, Prisma } from "@/lib/db/client";
import { requireDestination } from "./destinations";
import { restartForwards } from "./resend";
import { BATCH_ROWS } from "./tidy";
import { wakeSenders } from "./wake";

/** The cursor is the id of the last forward that was resent. */
export const resendDeadKind: BulkKind<{ destinationId: number }, number> = {
  name: "resend_dead",
  async step({ filter: { destinationId }, cursor, save }) {
    const dead = Prisma.sql`state = 'dead' AND id > ${cursor ?? 0}::bigint`;
    const saved = await db().$transaction(async (client) => {
      const ids = await restartForwards(client, destinationId, dead);
      const finished = ids.length < BATCH_ROWS;
      return save({ cursor: Math.max(0, ...ids), tallies: { queued: ids.length }, finished }, client);
    });
    wakeSenders();
    return saved;
  },
};

export async function startResendDead(destinationId: number, requestedBy: string): Promise<BulkRunView> {
  const { name } = await requireDestination(destinationId);
  return startBulkRun(resendDeadKind, {
    filter: { destinationId },
    total: await db().forward.count({ where: { destinationId, state: "dead" } }),
    label: `Resend dead forwards to ${name}`,
    requestedBy,
  });
}
