import { noteChange, noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import type { JobKey } from "@/lib/db/job-keys";
import { wakeCopiers } from "@/lib/files/queue";
import { hasBytesToRemove, removeBytesNow, removeFilesOf } from "@/lib/files/remove";
import { foldChanges } from "@/lib/jobs/summaries/fold";
import { allSources, requireSource } from "@/lib/sources/cache";
import { BATCH_ROWS } from "./batch";
import { findCopies } from "./copies";
import type { Erasure } from "./schemas";

const NO_CONTENT = { body: null, headers: "{}", query: null };
/** A delivery's id has the time of its first byte, which can be this long before it is stored. */
const SLOWEST_REQUEST_MS = 120_000;
/** An erasure that waits is also taken up as soon as its forwards are delivered, or more content arrives. */
const RECHECK_MS = 24 * 3_600_000;

/** A rejected delivery is nothing without its body, so it goes whole. Deleting one takes the budget's lock. */
async function eraseUnread(key: JobKey, since?: Date): Promise<number> {
  // A source can be deleted, with its test jobs, while the erasure of one waits.
  const source = (await allSources()).find(({ id }) => id === key.sourceId);
  const copies = source ? await findCopies(source, key.jobId, since) : [];
  let erased = 0;
  for (let start = 0; start < copies.length; start += BATCH_ROWS) {
    const id = { in: copies.slice(start, start + BATCH_ROWS) };
    erased += (await db().delivery.deleteMany({ where: { id, verdict: "rejected" } })).count;
    erased += (await db().delivery.updateMany({ where: { id, verdict: "unrecognized" }, data: NO_CONTENT }))
      .count;
  }
  return erased + (await db().delivery.deleteMany({ where: { ...key, verdict: "rejected" } })).count;
}

/** What the provider and the user's app have said of the job, which can quote it. */
async function eraseWords(client: Queryable, key: JobKey): Promise<void> {
  const { sourceId, jobId } = key;
  // The source's latest failure does not say which job it was about, so any from this job's time may be its own.
  await client.$executeRaw`
    UPDATE api_budgets SET problem_message = 'Its words were removed when a job was erased.'
    WHERE source_id = ${sourceId} AND problem NOT IN ('unauthorized', 'rate_limited')
      AND problem_at >= (SELECT created_at FROM jobs WHERE source_id = ${sourceId} AND job_id = ${jobId})`;
  await client.forwardAttempt.updateMany({ where: { forward: key }, data: { reply: null } });
  await client.redelivery.updateMany({ where: key, data: { message: null } });
  await client.bulkItem.updateMany({ where: key, data: { message: null } });
  await client.poll.updateMany({ where: key, data: { lastError: null } });
}

/** Erases all but what undelivered forwards will read, and tells whether that is anything. */
async function eraseContent(client: Queryable, key: JobKey): Promise<{ isWaiting: boolean }> {
  const { sourceId, jobId } = key;
  await client.$executeRaw`SELECT FROM jobs WHERE source_id = ${sourceId} AND job_id = ${jobId} FOR UPDATE`;
  const needed = await client.$queryRaw<{ dedupeKey: string; deliveryId: string | null }[]>`
    SELECT dedupe_key AS "dedupeKey", delivery_id AS "deliveryId" FROM events
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND dedupe_key IN (
      SELECT event_key FROM undelivered_forwards WHERE (source_id, job_id) = (events.source_id, events.job_id))`;
  const isWaiting = needed.length > 0;

  await client.delivery.updateMany({
    where: {
      ...key,
      verdict: { not: "rejected" },
      id: { notIn: needed.flatMap(({ deliveryId }) => deliveryId ?? []) },
    },
    data: NO_CONTENT,
  });
  await client.event.updateMany({
    where: {
      ...key,
      dedupeKey: { notIn: needed.map(({ dedupeKey }) => dedupeKey) },
      pollBody: { not: null },
    },
    data: { pollBody: null },
  });
  await eraseWords(client, key);
  if (!isWaiting) {
    const data = {
      outputs: Prisma.DbNull,
      error: Prisma.DbNull,
      metadata: Prisma.DbNull,
      urlMetadata: {},
      prompt: null,
    };
    await client.job.updateMany({ where: key, data });
    await removeFilesOf(client, [key]);
  }
  return { isWaiting };
}

/** Whatever stores more content for an erased job moves its hold's `checkAt`, and the hold then stays due. */
async function continueErasure({ heldAt, checkAt, ...key }: JobKey & { heldAt: Date; checkAt: Date }) {
  await eraseUnread(key, new Date(heldAt.getTime() - SLOWEST_REQUEST_MS));
  await db().$transaction(async (client) => {
    const where = { ...key, checkAt };
    if ((await eraseContent(client, key)).isWaiting) {
      await client.retentionHold.updateMany({ where, data: { checkAt: new Date(Date.now() + RECHECK_MS) } });
    } else {
      await client.retentionHold.deleteMany({ where });
    }
  });
  wakeCopiers();
}

export async function readErasure(slug: string, jobId: string): Promise<Erasure> {
  const key = { sourceId: (await requireSource(slug)).id, jobId };
  const [job, isWaiting] = await Promise.all([
    db().job.findFirst({ where: key, select: { erasedAt: true } }),
    db().retentionHold.count({ where: { ...key, erase: true } }),
  ]);
  if (!job) throw new AppError("not_found", "There is no such job.");
  if (!job.erasedAt) return { state: "none", erasedAt: null };
  return {
    state: isWaiting || (await hasBytesToRemove(key)) ? "waiting" : "erased",
    erasedAt: job.erasedAt.toISOString(),
  };
}

export async function eraseJob(slug: string, jobId: string): Promise<Erasure> {
  const key = { sourceId: (await requireSource(slug)).id, jobId };
  const { state } = await readErasure(slug, jobId);
  const hasBodies = () => db().delivery.count({ where: { ...key, body: { not: null } }, take: 1 });
  if (state === "waiting" || (state === "erased" && !(await hasBodies()))) noteNoChange();
  // The long search comes first, so that no lock waits for it and no job is called erased without it.
  if ((await eraseUnread(key)) > 0) noteChange("Erased rejected or unrecognized deliveries");
  const due = { erase: true, checkAt: new Date() };
  const [, { heldAt, checkAt }] = await db().$transaction([
    db().job.updateMany({ where: { ...key, erasedAt: null }, data: { erasedAt: new Date() } }),
    db().retentionHold.upsert({ where: { sourceId_jobId: key }, create: { ...key, ...due }, update: due }),
  ]);
  await continueErasure({ ...key, heldAt, checkAt });
  await removeBytesNow(key);
  // The changes that wait to be summarized hold the text of its error.
  await foldChanges();
  return readErasure(slug, jobId);
}

/** Goes on with the erasures for which more has arrived, or whose forwards no longer wait. */
export async function finishErasures(): Promise<void> {
  const ready = await db().$queryRaw<Parameters<typeof continueErasure>[0][]>`
    SELECT source_id AS "sourceId", job_id AS "jobId", held_at AS "heldAt", check_at AS "checkAt"
    FROM retention_holds AS held
    WHERE erase AND (check_at <= now() OR NOT EXISTS (
      SELECT FROM undelivered_forwards WHERE (source_id, job_id) = (held.source_id, held.job_id)))
    LIMIT ${BATCH_ROWS}`;
  for (const hold of ready) await continueErasure(hold);
  if (ready.length > 0) await foldChanges();
}
