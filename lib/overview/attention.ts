import { db, Prisma } from "@/lib/db/client";
import { deliveryGroups } from "@/lib/deliveries/groups";
import { sourceApiOf } from "@/lib/polling/views";
import { allSources } from "@/lib/sources/cache";
import type { Source } from "@/lib/sources/source";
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

const LATE_JOBS = [
  {
    kind: "overdue",
    rows: "polls WHERE overdue_at <= now() AND given_up_at IS NULL",
    detail: "No outcome by the source's deadline",
    pathFor: (slug: string) => `/jobs?source=${slug}&watch=overdue`,
  },
  {
    kind: "given_up",
    rows: "polls WHERE given_up_at IS NOT NULL",
    detail: "Polling found no outcome",
    pathFor: (slug: string) => `/jobs?source=${slug}&watch=given_up`,
  },
  {
    kind: "missed",
    rows: "missed_jobs WHERE dismissed_at IS NULL",
    detail: "Finished at the provider, but never seen here",
    pathFor: (slug: string) => `/sources/${slug}#missed-jobs`,
  },
] as const;

async function lateJobs({ kind, rows, detail, pathFor }: (typeof LATE_JOBS)[number]): Promise<Concern[]> {
  const sources = await db().$queryRaw<{ slug: string; count: number }[]>`
    SELECT slug, ${boundedCount(`${rows} AND source_id = source.id`)} AS count FROM sources AS source ORDER BY id`;
  return sources
    .filter(({ count }) => count > 0)
    .map(({ slug, count }) => ({
      kind,
      title: `${counted(count, "job", "jobs")} ${kind.replace("_", " ")} at ${slug}`,
      detail,
      path: pathFor(slug),
      at: null,
    }));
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

async function failingProviderCalls(source: Source): Promise<Concern[]> {
  const problem = (await sourceApiOf(source)).problems.find(({ ongoing }) => ongoing);
  if (!problem) return [];
  const title = `Calls to ${source.provider.label} are failing for ${source.slug}`;
  return [
    { kind: "provider_api", title, detail: problem.message, path: `/sources/${source.slug}`, at: problem.at },
  ];
}

/** What someone should look at now, the most pressing first. */
export async function concerns(): Promise<Concern[]> {
  const sources = await allSources();
  const [alerts, ...lists] = await Promise.all([
    openAlerts(),
    refusedDeliveries(),
    deadForwards(),
    ...LATE_JOBS.map(lateJobs),
    ...sources.map(failingProviderCalls),
  ]);
  const rank = ({ kind }: Concern) => concernSchema.shape.kind.options.indexOf(kind);
  const others = lists.flat().sort((a, b) => rank(a) - rank(b));

  // An alert and a count that lead to the same rows are one problem.
  const merged = alerts.map((alert) => {
    const count = others.find(({ path }) => path === alert.path);
    return count ? { ...alert, detail: `${count.title}. ${alert.detail}` } : alert;
  });
  return [...merged, ...others.filter(({ path }) => !alerts.some((alert) => alert.path === path))];
}
