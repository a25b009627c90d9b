import { z } from "zod";
import type { Page, PageQuery } from "@/lib/common/schemas";
import { db, Prisma } from "@/lib/db/client";
import { isoText } from "@/lib/db/iso-text";
import { decodeCursor, serialCursor, toPage } from "@/lib/db/paging";
import { requireSource } from "@/lib/sources/cache";
import { requireDestination, requireForward } from "./destinations";
import { isErased } from "./resend-choice";
import type { Attempt, Forward } from "./schemas";
import { webhookIdOf } from "./sign";
import type { ForwardState } from "./words";

/** A row of `forward_attempts` as the API shows it. */
const ATTEMPT = Prisma.sql`json_build_object('number', number, 'status', status, 'durationMs', duration_ms,
  'at', ${isoText("at")}, 'error', error, 'reply', reply, 'resend', resend)`;

type Row = Omit<Forward, "webhookId" | "queuedAt" | "nextAttemptAt"> & {
  uid: string;
  sourceId: number;
  eventKey: string;
  queuedAt: Date;
  nextAttemptAt: Date | null;
};

/** `matching` is a condition on the columns of `forwards`. */
async function listForwards(matching: Prisma.Sql, { limit, cursor }: PageQuery): Promise<Page<Forward>> {
  const before = cursor ? Prisma.sql`AND id < ${decodeCursor(cursor, z.int())}::bigint` : Prisma.empty;
  const rows = await db().$queryRaw<Row[]>`
    SELECT forward.id::text, source.slug AS source, forward.job_id AS "jobId", state, attempts,
      coalesce(notice, 'job.' || event.outcome) AS type,
      coalesce(event.outcome, CASE WHEN notice = 'job.updated' THEN (
        SELECT outcome FROM jobs WHERE (source_id, job_id) = (forward.source_id, forward.job_id)) END, 'pending') AS outcome,
      json_build_object('id', destination.id, 'name', name, 'paused', paused, 'probing', probe_at IS NOT NULL)
        AS destination,
      queued_at AS "queuedAt", ${isErased("forward")} AS erased,
      CASE WHEN paused THEN NULL WHEN state = 'retrying' THEN due_at
        WHEN state = 'pending' THEN greatest(due_at, probe_at) END AS "nextAttemptAt",
      (SELECT ${ATTEMPT} FROM forward_attempts
       WHERE (destination_id, forward_id, number) = (forward.destination_id, forward.id, attempts)) AS "lastAttempt",
      (SELECT uid::text FROM installation), forward.source_id AS "sourceId", event_key AS "eventKey"
    FROM (SELECT * FROM forwards WHERE ${matching} ${before} ORDER BY id DESC LIMIT ${limit + 1}) AS forward
    JOIN destinations AS destination ON destination.id = destination_id AND deleted_at IS NULL
    JOIN sources AS source ON source.id = forward.source_id
    LEFT JOIN events AS event ON (event.source_id, event.dedupe_key) = (forward.source_id, event_key)
    ORDER BY forward.id DESC`;
  const forwards = rows.map(({ uid, sourceId, eventKey, queuedAt, nextAttemptAt, ...row }) => ({
    ...row,
    webhookId: webhookIdOf(uid, sourceId, eventKey),
    queuedAt: queuedAt.toISOString(),
    nextAttemptAt: nextAttemptAt?.toISOString() ?? null,
  }));
  return toPage(forwards, limit, ({ id }) => Number(id));
}

export async function destinationForwards(id: number, query: PageQuery & { state?: ForwardState }) {
  await requireDestination(id);
  const inState = query.state ? Prisma.sql`AND state = ${query.state}` : Prisma.empty;
  return listForwards(Prisma.sql`destination_id = ${id} ${inState}`, query);
}

export async function jobForwards(slug: string, jobId: string, query: PageQuery) {
  const source = await requireSource(slug);
  return listForwards(Prisma.sql`source_id = ${source.id} AND job_id = ${jobId}`, query);
}

export async function listAttempts(
  destinationId: number,
  forwardId: string,
  query: PageQuery,
): Promise<Page<Attempt>> {
  await requireForward(destinationId, forwardId);
  const before = query.cursor
    ? Prisma.sql`AND number < ${decodeCursor(query.cursor, serialCursor)}`
    : Prisma.empty;
  const rows = await db().$queryRaw<{ attempt: Attempt }[]>`
    SELECT ${ATTEMPT} AS attempt FROM forward_attempts
    WHERE destination_id = ${destinationId} AND forward_id = ${forwardId}::bigint ${before}
    ORDER BY number DESC LIMIT ${query.limit + 1}`;
  return toPage(
    rows.map(({ attempt }) => attempt),
    query.limit,
    ({ number }) => number,
  );
}
