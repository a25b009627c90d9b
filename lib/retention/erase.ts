import { AppError } from "@/lib/common/errors";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import { requireSource } from "@/lib/sources/cache";
import { BATCH_ROWS, type JobKey } from "./batch";
import { awaitedEvents } from "./holds";
import type { Erasure } from "./schemas";

const NO_SUCH_JOB = "There is no such job.";

/** Erases all but what undelivered forwards will read, and notes the job for later if that is anything. */
async function eraseContent(client: Queryable, key: JobKey): Promise<void> {
  const { sourceId, jobId } = key;
  await client.$executeRaw`SELECT FROM jobs WHERE source_id = ${sourceId} AND job_id = ${jobId} FOR UPDATE`;
  const needed = await client.$queryRaw<{ dedupeKey: string; deliveryId: string | null }[]>`
    SELECT dedupe_key AS "dedupeKey", delivery_id AS "deliveryId" FROM events
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND dedupe_key IN (${awaitedEvents("events")})`;
  const isWaiting = needed.length > 0;

  await client.delivery.updateMany({
    where: {
      ...key,
      verdict: { not: "rejected" },
      id: { notIn: needed.flatMap(({ deliveryId }) => deliveryId ?? []) },
    },
    data: { body: null, headers: "{}" },
  });
  await client.event.updateMany({
    where: {
      ...key,
      dedupeKey: { notIn: needed.map(({ dedupeKey }) => dedupeKey) },
      pollBody: { not: null },
    },
    data: { pollBody: null },
  });
  await client.forwardAttempt.updateMany({ where: { forward: key }, data: { reply: null } });
  await client.redelivery.updateMany({ where: key, data: { message: null } });
  await client.poll.updateMany({ where: key, data: { lastError: null } });
  const details = isWaiting ? {} : { outputs: Prisma.DbNull, error: Prisma.DbNull, metadata: Prisma.DbNull };
  await client.job.updateMany({ where: key, data: { ...details, erasedAt: new Date() } });

  if (isWaiting) {
    const where = { sourceId_jobId: key };
    await client.retentionHold.upsert({ where, create: { ...key, erase: true }, update: { erase: true } });
  } else {
    await client.retentionHold.deleteMany({ where: { ...key, erase: true } });
  }
  // Last, since deleting them takes the lock that every rejection waits for.
  await client.delivery.deleteMany({ where: { ...key, verdict: "rejected" } });
}

export async function readErasure(slug: string, jobId: string): Promise<Erasure> {
  const key = { sourceId: (await requireSource(slug)).id, jobId };
  const [job, isWaiting] = await Promise.all([
    db().job.findFirst({ where: key, select: { erasedAt: true } }),
    db().retentionHold.count({ where: { ...key, erase: true } }),
  ]);
  if (!job) throw new AppError("not_found", NO_SUCH_JOB);
  if (!job.erasedAt) return { state: "none", erasedAt: null };
  return { state: isWaiting ? "waiting" : "erased", erasedAt: job.erasedAt.toISOString() };
}

export async function eraseJob(slug: string, jobId: string): Promise<Erasure> {
  const key = { sourceId: (await requireSource(slug)).id, jobId };
  if (!(await db().job.count({ where: key }))) throw new AppError("not_found", NO_SUCH_JOB);
  await db().$transaction((client) => eraseContent(client, key));
  return readErasure(slug, jobId);
}

/** Finishes the erasures whose forwards have been delivered since, or whose destinations are gone. */
export async function finishErasures(): Promise<void> {
  const ready = await db().$queryRaw<JobKey[]>`
    SELECT source_id AS "sourceId", job_id AS "jobId" FROM retention_holds AS held
    WHERE erase AND NOT EXISTS (${awaitedEvents("held")}) LIMIT ${BATCH_ROWS}`;
  for (const key of ready) await db().$transaction((client) => eraseContent(client, key));
}
