import { startOfHour } from "date-fns/startOfHour";
import { subDays } from "date-fns/subDays";
import { REASON_TEXT } from "@/lib/common/reason-text";
import { settings } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { countUnsettled } from "@/lib/deliveries/needs-attention";
import { slugOf } from "@/lib/deliveries/stored";
import { JOBS_WITH_LOST_FILES } from "@/lib/files/job-list";
import { feedStall } from "@/lib/forwarding/feed-stall";
import { sourceApiOf } from "@/lib/polling/views";
import { isStalled } from "@/lib/sources/list-check";
import { sourcePath } from "@/lib/sources/paths";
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
      detail: reasons.map((reason) => `${REASON_TEXT[reason]}.`).join(" "),
      path: `/rejected?${query}&needsAttention=true`,
      at: newestAt.toISOString(),
      newestAt,
      count,
    };
  });
}

const LATE_JOBS = {
  overdue: {
    detail: "No result has arrived in the time that this source allows.",
    pathFor: (slug: string) => `/jobs?source=${slug}&watch=overdue`,
  },
  given_up: {
    detail: "No result arrived, and Landfall has stopped asking the provider for one.",
    pathFor: (slug: string) => `/jobs?source=${slug}&watch=given_up`,
  },
  missed: {
    detail: "The provider finished the work, but no webhook arrived.",
    pathFor: (slug: string) => sourcePath(slug, "missed"),
  },
};

async function lateJobs(): Promise<Problem[]> {
  const groups = await db().$queryRaw<Tallied<{ slug: string; kind: keyof typeof LATE_JOBS }>>`
    SELECT id, slug, kind, count(*)::int, max(at) AS "newestAt" FROM sources AS source, LATERAL (
      (SELECT 'overdue', overdue_at FROM polls
       WHERE source_id = source.id AND overdue_at <= now() AND given_up_at IS NULL
       ORDER BY overdue_at DESC LIMIT ${MAX_COUNTED + 1})
      UNION ALL
      (SELECT 'given_up', given_up_at FROM polls WHERE source_id = source.id AND given_up_at IS NOT NULL
       ORDER BY given_up_at DESC LIMIT ${MAX_COUNTED + 1})
      UNION ALL
      (SELECT 'missed', found_at FROM missed_jobs AS missed WHERE source_id = source.id AND dismissed_at IS NULL
         AND (SELECT true FROM jobs WHERE (source_id, job_id) = (missed.source_id, missed.job_id)) IS NULL
       ORDER BY finished_at DESC LIMIT ${MAX_COUNTED + 1})
    ) AS late (kind, at)
    GROUP BY id, kind`;
  return groups.map(({ id, slug, kind, count, newestAt }) => ({
    id: `${kind}:${id}`,
    kind,
    title: `${counted(count, "job", "jobs")} ${kind.replace("_", " ")} at ${slug}`,
    detail: LATE_JOBS[kind].detail,
    path: LATE_JOBS[kind].pathFor(slug),
    at: null,
    newestAt,
    count,
  }));
}

async function deadForwards(): Promise<Problem[]> {
  const destinations = await db().$queryRaw<Tallied<{ name: string }>>`
    SELECT id, name, count(*)::int, max(queued_at) AS "newestAt" FROM destinations AS destination, LATERAL (
      SELECT queued_at FROM forwards WHERE destination_id = destination.id AND state = 'dead'
      ORDER BY id DESC LIMIT ${MAX_COUNTED + 1}
    ) AS dead
    WHERE deleted_at IS NULL GROUP BY id`;
  return destinations.map(({ id, name, count, newestAt }) => ({
    id: `dead_forwards:${id}`,
    kind: "dead_forwards",
    title: `${counted(count, "dead forward", "dead forwards")} to ${name}`,
    detail: "Landfall has stopped retrying. Resend once your app is working.",
    path: `/destinations/${id}?state=dead`,
    at: null,
    newestAt,
    count,
  }));
}

/** Only of recent jobs, or one bulk copy of expired links would hide every later loss. */
async function lostFiles(): Promise<Problem[]> {
  if (!settings().store) return [];
  const from = startOfHour(subDays(new Date(), 7));
  const losses = await db().$queryRaw<{ count: number; newestAt: Date }[]>`
    SELECT count(*)::int, max(created_at) AS "newestAt"
    FROM (SELECT created_at FROM ${JOBS_WITH_LOST_FILES} AS job WHERE created_at >= ${from} LIMIT ${MAX_COUNTED + 1}) AS newest HAVING count(*) > 0`;
  return losses.map(({ count, newestAt }) => ({
    id: "lost_files:0",
    kind: "lost_files",
    title: `${counted(count, "job has", "jobs have")} lost a file`,
    detail: "A file from the past week could not be copied. The job's page says why.",
    path: `/jobs?files=lost&from=${from.toISOString()}`,
    at: null,
    newestAt,
    count,
  }));
}

async function failingCallsOf(source: Source): Promise<Problem[]> {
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
      path: sourcePath(source.slug, "api"),
      at: latest.at,
      newestAt: new Date(latest.at),
      count: 1,
    },
  ];
}

/** One query finds the few sources that are worth a closer look. */
async function failingProviderCalls(sources: Source[]): Promise<Problem[]> {
  const failing = await db().apiBudget.findMany({
    where: { failuresInARow: { gt: 0 } },
    select: { sourceId: true },
  });
  const suspects = sources.filter(({ id }) => failing.some(({ sourceId }) => sourceId === id));
  return (await Promise.all(suspects.map(failingCallsOf))).flat();
}

async function stalledChecks(sources: Source[]): Promise<Problem[]> {
  const checks = (await db().listCheck.findMany()).filter(isStalled);
  return checks.map(({ sourceId, since, checkedAt, error }) => {
    const slug = slugOf(sourceId, sources) ?? "";
    const newestAt = checkedAt ?? since;
    return {
      id: `missed_search:${sourceId}`,
      kind: "missed_search",
      title: `The check for missed jobs at ${slug} is stuck`,
      detail: `${error ?? "It is waiting for a worker or for the provider."} It will carry on from where it stopped.`,
      path: sourcePath(slug, "missed"),
      at: newestAt.toISOString(),
      newestAt,
      count: 1,
    };
  });
}

async function stalledFeed(): Promise<Problem[]> {
  const stall = await feedStall();
  if (!stall) return [];
  return [
    {
      id: "feed_stalled:0",
      kind: "feed_stalled",
      title: "A long transaction is holding up the outcome feed",
      detail: stall.detail,
      path: `/jobs?from=${stall.since.toISOString()}`,
      at: stall.since.toISOString(),
      newestAt: stall.since,
      count: 1,
    },
  ];
}

/** All that is wrong now, apart from alerts. */
export async function findProblems(sources: Source[]): Promise<Problem[]> {
  const lists = await Promise.all([
    refusedDeliveries(sources),
    lostFiles(),
    deadForwards(),
    lateJobs(),
    failingProviderCalls(sources),
    stalledChecks(sources),
    stalledFeed(),
  ]);
  return lists.flat();
}
