import { z } from "zod";
import type { Page, PageQuery } from "@/lib/common/schemas";
import { db, type Queryable } from "@/lib/db/client";
import { decodeCursor, toPage } from "@/lib/db/paging";
import type { Redelivery } from "./schemas";

type Row = Omit<Redelivery, "requestedAt" | "arrivedAt"> & { requestedAt: Date; arrivedAt: Date | null };

/** A job's redeliveries with an id below `before`, newest first. */
export async function redeliveriesOf(
  sourceId: number,
  jobId: string,
  { limit, before = Number.MAX_SAFE_INTEGER }: { limit: number; before?: number },
  client: Queryable = db(),
): Promise<Redelivery[]> {
  const rows = await client.$queryRaw<Row[]>`
    SELECT id, method, state, message, requested_at AS "requestedAt", requested_by AS "requestedBy",
      delivery_id AS "deliveryId", verdict, reason, arrived_at AS "arrivedAt",
      EXISTS (SELECT FROM redeliveries WHERE id = shown.id AND failure = 'not_found') AS "notFound"
    FROM redelivery_states AS shown WHERE source_id = ${sourceId} AND job_id = ${jobId} AND id < ${before}::bigint
    ORDER BY id DESC LIMIT ${limit}`;
  return rows.map((row) => ({
    ...row,
    id: Number(row.id),
    requestedAt: row.requestedAt.toISOString(),
    arrivedAt: row.arrivedAt?.toISOString() ?? null,
  }));
}

export async function listRedeliveries(
  sourceId: number,
  jobId: string,
  { limit, cursor }: PageQuery,
): Promise<Page<Redelivery>> {
  const before = cursor ? decodeCursor(cursor, z.int()) : undefined;
  return toPage(await redeliveriesOf(sourceId, jobId, { limit: limit + 1, before }), limit, ({ id }) => id);
}
