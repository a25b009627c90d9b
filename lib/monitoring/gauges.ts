import { db, Prisma } from "@/lib/db/client";
import { deliveriesInOrder } from "@/lib/db/deliveries-in-order";

// A range of one value keeps its column in the ORDER BY, which only the narrow index can then serve.
// With an equality, the planner may walk the primary key past a million rows that do not match.

/** A count stops here, so that a scrape stays cheap however large a backlog grows. */
const MAX_COUNT = 100_000;
/** A resend keeps its place but starts to wait anew, so the first forward need not be the oldest. */
const FRONT_OF_QUEUE = 1_000;

interface ForwardQueue {
  destinationId: number;
  destination: string;
  state: string;
  count: number;
  oldestSeconds: number | null;
}

export function forwardQueues(): Promise<ForwardQueue[]> {
  return db().$queryRaw`
    SELECT destination.id AS "destinationId", destination.name AS destination, wanted.state,
      (SELECT count(*)::int FROM (
        SELECT FROM forwards
        WHERE destination_id = destination.id AND state BETWEEN wanted.state AND wanted.state AND state <> 'delivered'
        ORDER BY state, id LIMIT ${MAX_COUNT}) AS counted) AS count,
      (SELECT date_part('epoch', now() - min(queued_at)) FROM (
        SELECT queued_at FROM forwards
        WHERE destination_id = destination.id AND state BETWEEN wanted.state AND wanted.state AND state <> 'delivered'
        ORDER BY state, id LIMIT ${FRONT_OF_QUEUE}) AS front) AS "oldestSeconds"
    FROM destinations AS destination, unnest(ARRAY['pending', 'retrying', 'dead']) AS wanted (state)
    WHERE destination.deleted_at IS NULL ORDER BY destination.id`;
}

interface SourceState {
  source: string;
  lastAcceptedAt: number | null;
  overdue: number;
  givenUp: number;
  waitingFiles: number;
}

export function sourceStates(): Promise<SourceState[]> {
  const accepted = deliveriesInOrder({
    sourceId: Prisma.sql`sources.id`,
    verdict: "accepted",
    where: Prisma.sql`NOT test`,
    first: "newest",
  });
  return db().$queryRaw`
    SELECT slug AS source,
      (SELECT date_part('epoch', received_at) ${accepted} LIMIT 1) AS "lastAcceptedAt",
      (SELECT count(*)::int FROM (
        SELECT FROM polls WHERE source_id = sources.id AND overdue_at <= now() AND given_up_at IS NULL
        LIMIT ${MAX_COUNT}) AS counted) AS overdue,
      (SELECT count(*)::int FROM (
        SELECT FROM polls WHERE source_id = sources.id AND given_up_at IS NOT NULL
        LIMIT ${MAX_COUNT}) AS counted) AS "givenUp",
      (SELECT count(*)::int FROM (
        SELECT FROM files WHERE source_id = sources.id AND state = 'waiting' AND due_at IS NULL
        UNION ALL SELECT FROM files WHERE source_id = sources.id AND due_at IS NOT NULL AND state = 'waiting'
        LIMIT ${MAX_COUNT}) AS counted) AS "waitingFiles"
    FROM live_sources AS sources ORDER BY slug`;
}
