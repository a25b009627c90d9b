import { AppError } from "@/lib/common/errors";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import { noteSourceChange } from "./audit";
import { requireSource, sourcesChanged } from "./cache";
import { isBuiltIn, type Source, UNKNOWN_SOURCE_ID } from "./source";

/** Even a source with no job can have rows in these. */
const TABLES_OF_LEFTOVERS = [
  "forwards",
  "retry_claims",
  "rejection_groups",
  "api_budgets",
  "missed_jobs",
  "prices",
];

async function refuseIfUsed(client: Queryable, { id, slug }: Source): Promise<void> {
  if (isBuiltIn(slug)) throw new AppError("conflict", `${slug} is built in, and cannot be deleted.`);
  // An event with no job is a dedupe key that retention has kept.
  const [{ hasHistory }] = await client.$queryRaw<[{ hasHistory: boolean }]>`
    SELECT EXISTS (SELECT FROM jobs WHERE source_id = ${id} AND NOT test)
      OR EXISTS (SELECT FROM events WHERE source_id = ${id} AND job_id IS NULL)
      OR EXISTS (SELECT FROM deliveries WHERE source_id = ${id} AND verdict = 'unrecognized' AND NOT test)
      AS "hasHistory"`;
  if (hasHistory) {
    throw new AppError(
      "conflict",
      `${slug} has had jobs or verified deliveries, so it cannot be deleted. To stop it accepting webhooks, retire its secrets.`,
    );
  }
  const destination = await client.destination.findFirst({
    where: { sourceIds: { has: id }, deletedAt: null },
  });
  if (destination) {
    throw new AppError("conflict", `Take ${slug} out of the destination "${destination.name}" first.`);
  }
}

/** They may be paid jobs, so they are kept as if no source had ever had the slug. */
async function disownRejections(client: Queryable, { id, slug }: Source): Promise<void> {
  await client.$executeRaw`SELECT pg_advisory_xact_lock(hashtext('landfall.rejection_budget'))`;
  await client.$executeRaw`
    WITH moved AS (
      UPDATE deliveries SET source_id = ${UNKNOWN_SOURCE_ID}, sent_to = ${slug}, reason = 'unknown_source'
      WHERE source_id = ${id} AND verdict = 'rejected' RETURNING source_id, reason, budgeted_bytes
    )
    INSERT INTO rejection_groups AS existing (source_id, reason, count, bytes)
    SELECT source_id, reason, count(*), sum(budgeted_bytes) FROM moved GROUP BY 1, 2
    ON CONFLICT (source_id, reason) DO UPDATE
    SET count = existing.count + EXCLUDED.count, bytes = existing.bytes + EXCLUDED.bytes`;
}

/** Deletes a source that has had nothing authentic but test events. */
export async function deleteSource(slug: string): Promise<{ slug: string }> {
  const source = await requireSource(slug);
  const { id: sourceId } = source;
  await db().$transaction(async (client) => {
    await client.$executeRaw`SELECT FROM sources WHERE id = ${sourceId} FOR UPDATE`;
    await refuseIfUsed(client, source);
    await client.$executeRaw`
      WITH tests AS (DELETE FROM jobs WHERE source_id = ${sourceId} AND test RETURNING job_id)
      DELETE FROM events WHERE source_id = ${sourceId} AND job_id IN (SELECT job_id FROM tests)`;
    await client.delivery.deleteMany({ where: { sourceId, test: true } });
    await client.bulkRun.deleteMany({ where: { search: { sourceId } } });
    await disownRejections(client, source);
    for (const table of TABLES_OF_LEFTOVERS) {
      await client.$executeRaw`DELETE FROM ${Prisma.raw(table)} WHERE source_id = ${sourceId}`;
    }
    // A bare row takes its place, with no secret, key or setting: see the view `live_sources`.
    const { provider } = await client.source.delete({ where: { id: sourceId } });
    await client.source.create({
      data: { id: sourceId, slug: source.slug, provider, deletedAt: new Date() },
    });
  });
  noteSourceChange(source, null);
  sourcesChanged();
  return { slug: source.slug };
}
