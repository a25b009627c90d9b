import type { Queryable } from "@/lib/db/client";
import type { ListCheck } from "@/lib/db/generated/client";
import { allSources } from "./cache";
import { apiConnection, type Source } from "./source";

export const CHECK_EVERY_MS = 120_000;
const TOLERATED_FAILURES = 2;
const STALLED_AFTER_MS = 15 * 60_000;

export const hasListToCheck = (source: Source) => Boolean(source.provider.api?.list && apiConnection(source));

/**
 * Call whenever a source's key may have changed. Its checks start when it gets a key, and end when it loses it.
 * A key that replaces another keeps the position, so the time for which the old one was refused is covered.
 */
export async function followKey(client: Queryable, source: Source): Promise<void> {
  const where = { sourceId: source.id };
  if (!hasListToCheck(source)) return void (await client.listCheck.deleteMany({ where }));
  const since = new Date();
  const dueAt = new Date(since.getTime() + CHECK_EVERY_MS);
  await client.listCheck.createMany({ data: { ...where, since, dueAt }, skipDuplicates: true });
  await client.listCheck.updateMany({ where: { ...where, failures: { gt: 0 } }, data: { dueAt: since } });
}

/** It keeps failing, or has had no turn for long, as when no worker runs. */
export function isStalled({ failures, checkedAt, since }: ListCheck): boolean {
  return failures > TOLERATED_FAILURES || Date.now() - (checkedAt ?? since).getTime() > STALLED_AFTER_MS;
}

export const sourceIdsWithLists = async () => (await allSources()).filter(hasListToCheck).map(({ id }) => id);
