import { noteTargetName } from "@/lib/auth/audit-notes";
import { keepItems } from "@/lib/bulk/items";
import { startBulkRun } from "@/lib/bulk/runs";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { db, Prisma } from "@/lib/db/client";
import type { RunKind } from "@/lib/work/runs";
import { requireDestination } from "./destinations";
import { restartForwards } from "./resend";
import { BATCH_ROWS } from "./tidy";
import { wakeSenders } from "./wake";

/** The cursor is the id of the last forward that was resent. */
export const resendDeadKind: RunKind<{ destinationId: number }, number> = {
  name: "resend_dead",
  async step({ id, filter: { destinationId }, cursor, save }) {
    const dead = Prisma.sql`state = 'dead' AND id > ${cursor ?? 0}::bigint`;
    const saved = await db().$transaction(async (client) => {
      const resent = await restartForwards(client, destinationId, dead);
      const items = resent.map((forward) => ({
        ...forward,
        result: "queued",
        destinationIds: [destinationId],
      }));
      const last = Math.max(0, ...resent.map((forward) => forward.id));
      const tallies = await keepItems(client, id, items);
      return save({ cursor: last, tallies, finished: resent.length < BATCH_ROWS }, client);
    });
    wakeSenders();
    return saved;
  },
};

export async function startResendDead(destinationId: number, requestedBy: string): Promise<BulkRunView> {
  const { name } = await requireDestination(destinationId);
  const run = await startBulkRun(resendDeadKind, {
    filter: { destinationId },
    total: await db().forward.count({ where: { destinationId, state: "dead" } }),
    label: `Resend dead forwards to ${name}`,
    requestedBy,
  });
  noteTargetName(name);
  return run;
}
