import { db, Prisma } from "@/lib/db/client";
import { deliveryGroups } from "@/lib/deliveries/groups";
import { sourceApiOf } from "@/lib/polling/views";
import { allSources } from "@/lib/sources/cache";
import { type Concern, concernSchema } from "./schemas";

/** A group of rejections that has been quiet for longer is history, and stays on the Rejected page. */
const RECENT_MS = 24 * 3_600_000;
const MAX_COUNTED = 1_000;

const counted = (count: number, one: string, many: string, isExact = count <= MAX_COUNTED) =>
  `${isExact ? count.toLocaleString("en-US") : `${MAX_COUNTED.toLocaleString("en-US")}+`} ${count === 1 ? one : many}`;

const boundedCount = (rows: string) =>
  Prisma.raw(`(SELECT count(*)::int FROM (SELECT FROM ${rows} LIMIT ${MAX_COUNTED + 1}) AS counted)`);

async function openAlerts(): Promise<Concern[]> {
  const alerts = await db().alert.findMany({ where: { clearedAt: null }, orderBy: { id: "desc" } });
  return alerts.map(({ title, detail, path, startedAt }) => ({
    kind: "alert",
    title,
    detail,
    path,
    at: startedAt.toISOString(),
  }));
}

/** One concern for each source and verdict, however many reasons it has. */
async function refusedDeliveries(): Promise<Concern[]> {
  const groups = await deliveryGroups();
  return groups.flatMap((latest) => {
    const { source, verdict, lastAt } = latest;
    const alike = groups.filter((group) => group.source === source && group.verdict === verdict);
    if (alike[0] !== latest || !lastAt || Date.now() - Date.parse(lastAt) > RECENT_MS) return [];
    const count = alike.reduce((sum, group) => sum + group.count, 0);
    const isExact = alike.every((group) => group.countIsExact);
    const query = new URLSearchParams(source ? { source } : { reason: latest.reason });
    if (verdict === "unrecognized") query.set("view", verdict);
    return {
      kind: verdict,
      title: `${counted(count, `${verdict} delivery`, `${verdict} deliveries`, isExact)}${source ? ` at ${source}` : ""}`,
      detail: alike.map(({ reason }) => reason.replaceAll("_", " ")).join(", "),
      path: `/rejected?${query}`,
      at: lastAt,
    };
  });
}

async function lateJobs(): Promise<Concern[]> {
  const rows = await db().$queryRaw<{ slug: string; overdue: number; givenUp: number; missed: number }[]>`
    SELECT slug,
      ${boundedCount("polls WHERE source_id = source.id AND overdue_at <= now() AND given_up_at IS NULL")} AS overdue,
      ${boundedCount("polls WHERE source_id = source.id AND given_up_at IS NOT NULL")} AS "givenUp",
      ${boundedCount("missed_jobs WHERE source_id = source.id AND dismissed_at IS NULL")} AS missed
    FROM sources AS source ORDER BY id`;
  return rows.flatMap(({ slug, overdue, givenUp, missed }) => {
    const concern = (kind: Concern["kind"], count: number, state: string, detail: string, path: string) =>
      count > 0
        ? [{ kind, title: `${counted(count, "job", "jobs")} ${state} at ${slug}`, detail, path, at: null }]
        : [];
    return [
      ...concern(
        "overdue",
        overdue,
        "overdue",
        "No outcome by the source's deadline",
        `/jobs?source=${slug}&watch=overdue`,
      ),
      ...concern(
        "given_up",
        givenUp,
        "given up",
        "Polling found no outcome",
        `/jobs?source=${slug}&watch=given_up`,
      ),
      ...concern(
        "missed",
        missed,
        "missed",
        "Finished at the provider, but never seen here",
        `/sources/${slug}#missed-jobs`,
      ),
    ];
  });
}

async function deadForwards(): Promise<Concern[]> {
  const rows = await db().$queryRaw<{ id: number; name: string; dead: number }[]>`
    SELECT id, name, ${boundedCount("forwards WHERE destination_id = destination.id AND state = 'dead' ORDER BY id")} AS dead
    FROM destinations AS destination WHERE deleted_at IS NULL ORDER BY id`;
  return rows
    .filter(({ dead }) => dead > 0)
    .map(({ id, name, dead }) => ({
      kind: "dead_forwards",
      title: `${counted(dead, "dead forward", "dead forwards")} to ${name}`,
      detail: "No longer retried, until you resend",
      path: `/destinations/${id}`,
      at: null,
    }));
}

async function failingProviderCalls(): Promise<Concern[]> {
  const bySource = (await allSources()).map(async (source) => {
    const problem = (await sourceApiOf(source)).problems.find(({ ongoing }) => ongoing);
    const title = `Calls to ${source.provider.label} are failing for ${source.slug}`;
    return problem
      ? [
          {
            kind: "provider_api" as const,
            title,
            detail: problem.message,
            path: `/sources/${source.slug}`,
            at: problem.at,
          },
        ]
      : [];
  });
  return (await Promise.all(bySource)).flat();
}

/** What someone should look at now, the most pressing first. */
export async function concerns(): Promise<Concern[]> {
  const found = await Promise.all([
    openAlerts(),
    refusedDeliveries(),
    lateJobs(),
    deadForwards(),
    failingProviderCalls(),
  ]);
  const rank = ({ kind }: Concern) => concernSchema.shape.kind.options.indexOf(kind);
  return found.flat().sort((a, b) => rank(a) - rank(b));
}
