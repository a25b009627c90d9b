import { db, Prisma } from "@/lib/db/client";
import { countUnsettled } from "@/lib/deliveries/needs-attention";
import { slugOf } from "@/lib/deliveries/stored";
import { sourceApiOf } from "@/lib/polling/views";
import type { Source } from "@/lib/sources/source";
import type { Concern } from "./schemas";

/** A concern, with what tells whether anything has been added to it since it was dismissed. */
export interface Problem extends Concern {
  newestAt: Date;
  count: number;
}

const MAX_COUNTED = 1_000;

const counted = (count: number, one: string, many: string) =>
  `${Math.min(count, MAX_COUNTED).toLocaleString("en-US")}${count > MAX_COUNTED ? "+" : ""} ${count === 1 ? one : many}`;

/** `rows` selects a time for each row, the newest first. */
const tally = (rows: string) =>
  Prisma.raw(`LATERAL (
    SELECT count(*)::int, max(at) AS "newestAt" FROM (${rows} LIMIT ${MAX_COUNTED + 1}) AS counted (at)) AS tally`);

type Tallied<Row> = (Row & { id: number; count: number; newestAt: Date })[];

async function refusedDeliveries(sources: Source[]): Promise<Problem[]> {
  const groups = await countUnsettled(sources, MAX_COUNTED + 1);
  return groups.map(({ sourceId, verdict, count, reasons, newestAt }) => {
    const source = slugOf(sourceId, sources);
    const query = new URLSearchParams(source ? { source } : { reason: "unknown_source" });
    if (verdict === "unrecognized") query.set("view", verdict);
    return {
      id: `${verdict}:${sourceId}`,
      kind: verdict,
      title: `${counted(count, `${verdict} delivery`, `${verdict} deliveries`)}${source ? ` at ${source}` : ""}`,
      detail: reasons.join(", ").replaceAll("_", " "),
      path: `/rejected?${query}&needsAttention=true`,
      at: newestAt.toISOString(),
      newestAt,
      count,
    };
  });
}

const LATE_JOBS = [
  {
    kind: "overdue",
    rows: `SELECT overdue_at FROM polls
      WHERE source_id = source.id AND overdue_at <= now() AND given_up_at IS NULL ORDER BY overdue_at DESC`,
    detail: "No outcome by the source's deadline",
    pathFor: (slug: string) => `/jobs?source=${slug}&watch=overdue`,
  },
  {
    kind: "given_up",
    rows: "SELECT given_up_at FROM polls WHERE source_id = source.id AND given_up_at IS NOT NULL ORDER BY 1 DESC",
    detail: "Polling found no outcome",
    pathFor: (slug: string) => `/jobs?source=${slug}&watch=given_up`,
  },
  {
    kind: "missed",
    rows: `SELECT found_at FROM missed_jobs AS missed WHERE source_id = source.id AND dismissed_at IS NULL
      AND (SELECT true FROM jobs WHERE (source_id, job_id) = (missed.source_id, missed.job_id)) IS NULL
      ORDER BY finished_at DESC`,
    detail: "Finished at the provider, but never seen here",
    pathFor: (slug: string) => `/sources/${slug}#missed-jobs`,
  },
] as const;

async function lateJobs({ kind, rows, detail, pathFor }: (typeof LATE_JOBS)[number]): Promise<Problem[]> {
  const sources = await db().$queryRaw<Tallied<{ slug: string }>>`
    SELECT id, slug, tally.* FROM sources AS source, ${tally(rows)} WHERE count > 0 ORDER BY id`;
  return sources.map(({ id, slug, count, newestAt }) => ({
    id: `${kind}:${id}`,
    kind,
    title: `${counted(count, "job", "jobs")} ${kind.replace("_", " ")} at ${slug}`,
    detail,
    path: pathFor(slug),
    at: null,
    newestAt,
    count,
  }));
}

async function deadForwards(): Promise<Problem[]> {
  const dead =
    "SELECT queued_at FROM forwards WHERE destination_id = destination.id AND state = 'dead' ORDER BY id DESC";
  const destinations = await db().$queryRaw<Tallied<{ name: string }>>`
    SELECT id, name, tally.* FROM destinations AS destination, ${tally(dead)}
    WHERE deleted_at IS NULL AND count > 0 ORDER BY id`;
  return destinations.map(({ id, name, count, newestAt }) => ({
    id: `dead_forwards:${id}`,
    kind: "dead_forwards",
    title: `${counted(count, "dead forward", "dead forwards")} to ${name}`,
    detail: "No longer retried, until you resend",
    path: `/destinations/${id}?state=dead`,
    at: null,
    newestAt,
    count,
  }));
}

async function failingProviderCalls(source: Source): Promise<Problem[]> {
  const ongoing = (await sourceApiOf(source)).problems.filter((problem) => problem.ongoing);
  const [latest] = ongoing.sort((a, b) => b.at.localeCompare(a.at));
  if (!latest) return [];
  // Nothing tries a redelivery again, so its failure says little about the present.
  const isOnlyRedelivery = ongoing.every(({ calls }) => calls === "writes");
  return [
    {
      id: `provider_api:${source.id}`,
      kind: "provider_api",
      title: isOnlyRedelivery
        ? `The last redelivery at ${source.slug} failed`
        : `Source ${source.slug}'s calls to ${source.provider.label} are failing`,
      detail: latest.message,
      path: `/sources/${source.slug}`,
      at: latest.at,
      newestAt: new Date(latest.at),
      count: 1,
    },
  ];
}

/** One that waits out a refused key has no error of its own. */
async function unfinishedSearch({ id, slug }: Source): Promise<Problem[]> {
  const search = await db().missedSearch.findFirst({
    where: { sourceId: id, automatic: true, state: { in: ["running", "failed"] } },
    orderBy: { id: "desc" },
  });
  if (!search) return [];
  return [
    {
      id: `missed_search:${id}`,
      kind: "missed_search",
      title: `The search for jobs that ${slug} missed while Landfall was down has not finished`,
      detail: [
        search.error,
        search.state === "running" ? "It carries on by itself." : "Search that time again.",
      ]
        .join(" ")
        .trim(),
      path: `/sources/${slug}#missed-jobs`,
      at: search.createdAt.toISOString(),
      newestAt: search.createdAt,
      count: 1,
    },
  ];
}

/** All that is wrong now, apart from alerts. */
export async function findProblems(sources: Source[]): Promise<Problem[]> {
  const lists = await Promise.all([
    refusedDeliveries(sources),
    deadForwards(),
    ...LATE_JOBS.map(lateJobs),
    ...sources.map(failingProviderCalls),
    ...sources.map(unfinishedSearch),
  ]);
  return lists.flat();
}
