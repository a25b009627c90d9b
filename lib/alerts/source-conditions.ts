import { REASON_TEXT } from "@/lib/common/reason-text";
import type { Reason } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { deliveriesInOrder } from "@/lib/db/deliveries-in-order";
import { nextCandidates } from "@/lib/deliveries/recovery/candidates";
import { isReplacement, rejudgeAll } from "@/lib/deliveries/recovery/rejudge";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { activityOf } from "@/lib/sources/activity";
import type { Source } from "@/lib/sources/source";
import { DAY_MS, type Finding, HOUR_MS, utcMinute } from "./finding";

const REJECTIONS_TO_START = 5;
const BUSY_HOUR_EVENTS = 10;
const DAYS_COMPARED = [1, 2, 3, 4, 5, 6, 7];

const idAt = (time: number) => firstDeliveryIdAt(new Date(time));

/** Whether the rejection at this time would pass now, as it does once its secret has been entered. */
async function wouldPassNow(slug: string, at: Date): Promise<boolean> {
  const filter = { source: [slug], verdict: ["rejected" as const], from: at };
  const rejection = await nextCandidates(filter, { order: "oldest", limit: 1, bytes: 1 });
  return (await rejudgeAll(rejection)).some(isReplacement);
}

/** Unsigned requests, which have rank 0 in the budget, are what any scanner sends. */
async function rejecting({ id, slug }: Source, authenticAt: Date | null, now: number): Promise<Finding[]> {
  const rejections = await db().$queryRaw<{ at: Date; reason: Reason }[]>`
    SELECT received_at AS at, reason FROM generate_series(1, 3) AS rank, LATERAL (
      SELECT received_at, reason FROM deliveries
      WHERE source_id = ${id} AND eviction_rank = rank AND id >= ${idAt(now - DAY_MS)}::uuid AND NOT test
      ORDER BY id DESC LIMIT ${REJECTIONS_TO_START}
    ) AS latest ORDER BY at DESC`;
  const [latest] = rejections;
  if (!latest || rejections.length < REJECTIONS_TO_START) return [];
  const hasPassedSince =
    authenticAt !== null && authenticAt > latest.at && now - latest.at.getTime() > 30_000;
  if (hasPassedSince || (await wouldPassNow(slug, latest.at))) return [];
  const lastAlert = await db().alert.findFirst({
    where: { kind: "source_rejecting", subjectId: id },
    orderBy: { id: "desc" },
  });
  const since = Math.max(now - HOUR_MS, lastAlert?.clearedAt?.getTime() ?? 0);
  return [
    {
      kind: "source_rejecting",
      subjectId: id,
      starts: rejections.filter(({ at }) => at.getTime() > since).length >= REJECTIONS_TO_START,
      title: `Source ${slug} keeps rejecting signed requests`,
      detail: `${REASON_TEXT[latest.reason]}. The requests are kept, so you can recover them after a fix.`,
      path: `/rejected?source=${slug}`,
    },
  ];
}

/**
 * Whether the past hour was a busy one on most earlier days that the source was in use. The same day last
 * week has a veto, so that quiet nights and weekends alert nobody.
 */
async function isUsuallyBusy(sourceId: number, now: number): Promise<boolean> {
  const ends = DAYS_COMPARED.map((days) => now - days * DAY_MS);
  const accepted = (where?: Prisma.Sql) =>
    deliveriesInOrder({ sourceId, verdict: "accepted", where, first: "oldest" });
  const days = await db().$queryRaw<{ busy: boolean }[]>`
    SELECT (
      SELECT count(*) FROM (
        SELECT ${accepted(Prisma.sql`id >= opens AND id < closes AND NOT test`)} LIMIT ${BUSY_HOUR_EVENTS}
      ) AS counted) = ${BUSY_HOUR_EVENTS} AS busy
    FROM unnest(${ends.map((end) => idAt(end - HOUR_MS))}::uuid[], ${ends.map(idAt)}::uuid[]) AS hour (opens, closes)
    WHERE closes > (SELECT id ${accepted()} LIMIT 1)
    ORDER BY closes DESC`;
  const lastWeek = days[DAYS_COMPARED.length - 1];
  return lastWeek?.busy !== false && days.filter(({ busy }) => busy).length > days.length / 2;
}

async function silent({ id, slug }: Source, authenticAt: Date | null, now: number): Promise<Finding[]> {
  if (!authenticAt || now - authenticAt.getTime() < HOUR_MS) return [];
  return [
    {
      kind: "source_silent",
      subjectId: id,
      starts: await isUsuallyBusy(id, now),
      title: `Source ${slug} has fallen silent`,
      detail: `No valid webhook has arrived since ${utcMinute(authenticAt)}. It is usually busy at that time of day.`,
      path: `/jobs?source=${slug}`,
    },
  ];
}

export async function sourceFindings(source: Source, now: number): Promise<Finding[]> {
  const authenticAt = (await activityOf(source.id))?.lastDeliveryAt ?? null;
  return [...(await rejecting(source, authenticAt, now)), ...(await silent(source, authenticAt, now))];
}
