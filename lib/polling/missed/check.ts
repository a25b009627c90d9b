import { db, type Queryable } from "@/lib/db/client";
import type { ListCheck } from "@/lib/db/generated/client";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { ListPage } from "@/lib/providers/types";
import { freshSources } from "@/lib/sources/cache";
import { CHECK_EVERY_MS, followKey, hasListToCheck, sourceIdsWithLists } from "@/lib/sources/list-check";
import type { Source } from "@/lib/sources/source";
import { backoffSeconds } from "@/lib/work/backoff";
import type { Claim } from "@/lib/work/claim";
import type { Work } from "@/lib/work/work";
import { LONGEST_JOB_MS, reachesBackTo, readList } from "./read-list";
import { recoverOrRevisit } from "./unfinished";

/** For a job that is listed late, and for the provider's clock. Signatures allow it to be this far off. */
const OVERLAP_MS = 300_000;
const RETRIES = { firstSeconds: 10, longestSeconds: 300 };

const later = (milliseconds: number) => new Date(Date.now() + milliseconds);

function afterFailure(check: ListCheck, { failure, message }: ProviderApiError): Partial<ListCheck> {
  const failures = check.failures + 1;
  const dueAt = later(backoffSeconds(RETRIES, failures) * 1000);
  // The cursor may have expired, or be another account's.
  const startsOver = failure === "refused" || failure === "not_found";
  return { failures, error: message, dueAt, ...(startsOver && { cursor: null }) };
}

async function afterPage(
  client: Queryable,
  source: Source,
  { since, checkedAt, startedAt }: ListCheck,
  page: ListPage,
): Promise<Partial<ListCheck>> {
  // The first check looks further back, for the jobs that were running when checks began.
  const backTo = checkedAt ? checkedAt.getTime() - OVERLAP_MS : since.getTime() - LONGEST_JOB_MS;
  const from = Math.max(backTo, since.getTime());
  const recent = page.jobs.filter(({ finishedAt }) => !finishedAt || finishedAt.getTime() >= from);
  await recoverOrRevisit(client, source, recent);
  const place = reachesBackTo(page, backTo)
    ? { checkedAt: startedAt, startedAt: null, cursor: null, dueAt: later(CHECK_EVERY_MS) }
    : { startedAt, cursor: page.nextCursor };
  return { ...place, failures: 0, error: null };
}

/** Returns whether another page may be due. */
async function checkNextPage(claim: Claim): Promise<boolean> {
  const sourceId = Number(claim.key);
  const source = (await freshSources()).find(({ id }) => id === sourceId);
  if (!source || !hasListToCheck(source)) return false;
  const saved = await db().listCheck.findUnique({ where: { sourceId } });
  // An instance that started without the key's variable has removed it.
  if (!saved) await followKey(db(), source);
  if (!saved || saved.dueAt > new Date()) return false;

  const check = saved.cursor === null ? { ...saved, startedAt: new Date() } : saved;
  const result = await readList(source, "step", (list, connection) => list.page(connection, check.cursor));
  await db().$transaction(async (client) => {
    const data =
      result instanceof ProviderApiError
        ? afterFailure(check, result)
        : "waitMs" in result
          ? { dueAt: later(result.waitMs) }
          : await afterPage(client, source, check, result);
    await client.listCheck.updateMany({ where: { sourceId, since: check.since }, data });
    await claim.fence(client);
  });
  return true;
}

/** Reads each source's list at its provider from the newest job back to where the last check began. */
export const checkingLists: Work = {
  name: "list checks",
  everyMs: 5_000,
  async dueKeys() {
    const ids = await sourceIdsWithLists();
    if (ids.length === 0) return [];
    const resting = await db().listCheck.findMany({ where: { dueAt: { gt: new Date() } } });
    return ids.filter((id) => !resting.some(({ sourceId }) => sourceId === id));
  },
  async run(claim) {
    while (claim.carryOn && (await checkNextPage(claim)));
  },
};
