import { NIL } from "uuid";
import { db, Prisma } from "@/lib/db/client";
import { deliveriesInOrder } from "@/lib/db/deliveries-in-order";
import { PROBLEM_VERDICTS } from "@/lib/deliveries/needs-attention";
import { labelsOf } from "@/lib/ingest/query";
import { lanesOf } from "@/lib/jobs/conditions";
import type { JobFilter } from "@/lib/jobs/filter-schema";
import { matchesFilter } from "@/lib/jobs/matching";
import { UNKNOWN_SOURCE_ID } from "@/lib/sources/source";

const PAGE_SIZE = 1_000;

/**
 * The ids of the rejected and unrecognized deliveries that belong to no job in the filter, but whose URL has its
 * metadata. There are none if the filter also asks for what only a job can have, such as an outcome.
 */
export async function* unclaimedDeliveries(filter: JobFilter): AsyncGenerator<string[]> {
  const { metadataKey = [], metadataValue = [], source, from, to, ...others } = filter;
  if (metadataKey.length === 0 || Object.values(others).some((value) => value !== undefined)) return;
  const hasMetadata = (query: string) => {
    const metadata = labelsOf(query)?.metadata;
    return metadataKey.every((key, place) => metadata?.[key] === metadataValue[place]);
  };
  const sourceIds = [...(await lanesOf(filter)).sourceIds, ...(source?.length ? [] : [UNKNOWN_SOURCE_ID])];
  const isInFilter = await matchesFilter(filter);

  for (const sourceId of sourceIds) {
    for (const verdict of PROBLEM_VERDICTS) {
      for (let after: string | undefined = NIL; after; ) {
        const where = Prisma.sql`id > ${after}::uuid
          AND received_at >= coalesce(${from}::timestamptz, '-infinity')
          AND received_at < coalesce(${to}::timestamptz, 'infinity')
          -- A query with escapes can spell the value in many ways.
          AND (strpos(query, ${metadataValue[0]}) > 0 OR query ~ '[%+]')
          AND (SELECT ${isInFilter} FROM jobs AS job
            WHERE (job.source_id, job.job_id) = (deliveries.source_id, deliveries.job_id)) IS NOT TRUE`;
        const page: { id: string; query: string }[] = await db().$queryRaw`
          SELECT id, query ${deliveriesInOrder({ sourceId, verdict, where, first: "oldest" })} LIMIT ${PAGE_SIZE}`;
        const ids = page.filter(({ query }) => hasMetadata(query)).map(({ id }) => id);
        if (ids.length > 0) yield ids;
        after = page[PAGE_SIZE - 1]?.id;
      }
    }
  }
}

export async function countUnclaimed(filter: JobFilter): Promise<number> {
  let count = 0;
  for await (const ids of unclaimedDeliveries(filter)) count += ids.length;
  return count;
}
