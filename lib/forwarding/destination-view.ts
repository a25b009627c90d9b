import type { Page, PageQuery } from "@/lib/common/schemas";
import type { TerminalOutcome } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import type { Destination as DestinationRow } from "@/lib/db/generated/client";
import { newestFirst, toPage } from "@/lib/db/paging";
import { slugsOf } from "@/lib/sources/cache";
import { maskedHeaders } from "./extra-headers";
import { outageStart } from "./outage";
import type { Destination } from "./schemas";
import { overlapEnd } from "./target";
import { type ForwardState, type ForwardType, LATEST_STATES, MAX_COUNT } from "./words";

const countInState = (id: number, state: ForwardState) => Prisma.sql`(
  SELECT count(*)::int FROM (
    SELECT FROM forwards WHERE destination_id = ${id} AND state = ${state} ORDER BY id LIMIT ${MAX_COUNT}
  ) AS counted)`;

export async function destinationView(row: DestinationRow): Promise<Destination> {
  const [{ latestStates, ...counts }] = await db().$queryRaw<
    [Destination["counts"] & Pick<Destination, "latestStates">]
  >`
    SELECT ${countInState(row.id, "pending")} AS pending, ${countInState(row.id, "retrying")} AS retrying,
      ${countInState(row.id, "dead")} AS dead,
      ARRAY(SELECT state FROM forwards WHERE destination_id = ${row.id} ORDER BY id DESC LIMIT ${LATEST_STATES})
        AS "latestStates"`;
  return {
    id: row.id,
    name: row.name,
    url: row.shownUrl,
    headers: maskedHeaders(row.headerNames),
    sources: await slugsOf(row.sourceIds),
    outcomes: row.outcomes as TerminalOutcome[],
    events: row.events as ForwardType[],
    concurrency: row.concurrency,
    paused: row.paused,
    createdAt: row.createdAt.toISOString(),
    previousSecretUntil: overlapEnd(row)?.toISOString() ?? null,
    lastDeliveredAt: row.lastDeliveredAt?.toISOString() ?? null,
    failingSince: outageStart(row)?.toISOString() ?? null,
    lastError: row.failingSince && row.lastError,
    probing: row.probeAt !== null,
    counts,
    latestStates,
  };
}

export async function listDestinations(query: PageQuery): Promise<Page<Destination>> {
  const rows = await db().destination.findMany(newestFirst(query, { deletedAt: null }));
  const page = toPage(rows, query.limit, (row) => row.id);
  return { ...page, data: await Promise.all(page.data.map(destinationView)) };
}
