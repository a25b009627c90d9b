import { NIL } from "uuid";
import { Prisma } from "@/lib/db/client";
import { BATCH_ROWS, type Step } from "./batch";
import { hasUndeliveredForward } from "./holds";

/** Whether a forward of the row's job reached an app within the last day, in which the app may fetch its files. */
export const deliveredLately = (row: string) => Prisma.sql`(
  SELECT true FROM forwards AS forward, LATERAL (
    SELECT at FROM forward_attempts
    WHERE (destination_id, forward_id, number) = (forward.destination_id, forward.id, forward.attempts) LIMIT 1
  ) AS delivery
  WHERE (forward.source_id, forward.job_id) = (${Prisma.raw(row)}.source_id, ${Prisma.raw(row)}.job_id)
    AND delivery.at > now() - interval '1 day' LIMIT 1) IS TRUE`;

/** Their index holds only the files that are still kept, so this walk needs no saved position. */
export function pruneFiles(): Step {
  let after = { keptAt: new Date(0), id: NIL as string };
  return async ({ client, filesBefore }) => {
    if (!filesBefore) return false;
    const files = await client.$queryRaw<(typeof after)[]>`
      WITH old_file AS (
        SELECT id, kept_at, source_id, job_id FROM files
        WHERE state = 'kept' AND kept_at < ${filesBefore} AND (kept_at, id) > (${after.keptAt}, ${after.id}::uuid)
        ORDER BY kept_at, id LIMIT ${BATCH_ROWS} FOR NO KEY UPDATE SKIP LOCKED
      ), removed AS (
        UPDATE files SET state = 'removed', due_at = now() FROM old_file
        WHERE files.id = old_file.id AND NOT ${deliveredLately("old_file")} AND NOT ${hasUndeliveredForward("old_file")}
      )
      SELECT kept_at AS "keptAt", id FROM old_file ORDER BY 1, 2`;
    after = files.at(-1) ?? after;
    return files.length === BATCH_ROWS;
  };
}
