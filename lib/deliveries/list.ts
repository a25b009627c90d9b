import { z } from "zod";
import type { Page } from "@/lib/common/schemas";
import { db } from "@/lib/db/client";
import { decodeCursor, toPage } from "@/lib/db/paging";
import { allSources } from "@/lib/sources/cache";
import { matchingIds } from "./matching";
import type { DeliveryRow, deliveryQuery } from "./schemas";
import { type StoredSummary, SUMMARY_COLUMNS, toRow } from "./stored";

export async function listDeliveries({
  limit,
  cursor,
  ...filter
}: z.output<typeof deliveryQuery>): Promise<Page<DeliveryRow>> {
  const sources = await allSources();
  const after = cursor && decodeCursor(cursor, z.uuid());
  const ids = matchingIds(filter, sources, { order: "newest", after, limit: limit + 1 });
  const found = await db().$queryRaw<StoredSummary[]>`
    SELECT ${SUMMARY_COLUMNS} FROM deliveries WHERE id = ANY (ARRAY(${ids})) ORDER BY id DESC`;
  return toPage(
    found.map((summary) => toRow(summary, sources)),
    limit,
    ({ id }) => id,
  );
}
