import { OUTCOMES, type Outcome } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { NOT_FORWARDED, wantedForward } from "@/lib/forwarding/job-list";
import { allSources } from "@/lib/sources/cache";
import type { JobFilter } from "./filter-schema";

/** A filter as SQL about the row `job`. Each expression is spelled exactly as its index is. */

const { sql, raw, join } = Prisma;

export const MODEL = raw("coalesce(job.model, '')");

const FLAGS = {
  degraded: ["job.degraded", "NOT job.degraded"],
  overflow: ["job.overflow", "NOT job.overflow"],
  conflicting: ["job.conflicting", "NOT job.conflicting"],
  test: ["job.test", "NOT job.test"],
  hasDuplicates: ["job.duplicates > 0", "job.duplicates = 0"],
  hasRetries: ["job.retries > 0", "job.retries = 0"],
  hasModel: [`${MODEL.sql} > ''`, `${MODEL.sql} = ''`],
  hasCost: ["num_nulls(job.cost_usd) = 0", "num_nulls(job.cost_usd) = 1"],
} as const;

const WATCH = {
  overdue: "poll.overdue_at <= now() AND poll.given_up_at IS NULL",
  given_up: "poll.given_up_at IS NOT NULL",
};

export const WATCH_STATE = raw(`(
  SELECT CASE WHEN ${WATCH.given_up} THEN 'given_up' WHEN ${WATCH.overdue} THEN 'overdue' END
  FROM polls AS poll WHERE (poll.source_id, poll.job_id) = (job.source_id, job.job_id))`);

type Condition = Prisma.Sql | false | "" | null | undefined;

const given = (conditions: Condition[]) => conditions.filter((condition) => !!condition);

export const allOf = (...conditions: Condition[]) => join([raw("true"), ...given(conditions)], " AND ");

/** The sources and outcomes that a filter leaves. Each pair is one ordered lane of an index. */
export interface Lanes {
  sourceIds: number[];
  outcomes: Outcome[];
}

export async function lanesOf({ source, outcome, watch }: JobFilter): Promise<Lanes> {
  const allows = <Value>(list: Value[] | undefined, value: Value) => !list?.length || list.includes(value);
  return {
    sourceIds: (await allSources()).filter(({ slug }) => allows(source, slug)).map(({ id }) => id),
    outcomes: OUTCOMES.filter((one) => allows(outcome, one) && (!watch || one === "pending")),
  };
}

export function inLanes({ sourceIds, outcomes }: Lanes, alias = "job"): Prisma.Sql {
  return sql`${raw(alias)}.source_id = ANY(${sourceIds}::int[]) AND ${raw(alias)}.outcome = ANY(${outcomes}::text[])`;
}

const anyOf = (name: "model" | "rawEvent", filter: JobFilter) => sql`ANY(${filter[name]}::text[])`;

/**
 * The conditions that an index can serve within a lane. It gives the list's order for only one model and
 * raw event at a time, which `wanted` can name.
 */
export function laneConditions(filter: JobFilter, wanted = anyOf): Prisma.Sql[] {
  const flags = Object.entries(FLAGS).map(([name, [yes, no]]) => {
    const flag = filter[name as keyof typeof FLAGS];
    return flag !== undefined && raw(flag ? yes : no);
  });
  return given([
    filter.rawEvent && sql`job.raw_event = ${wanted("rawEvent", filter)}`,
    filter.model && sql`${MODEL} = ${wanted("model", filter)}`,
    filter.error && sql`job.error IS NOT NULL AND job_error_group(job.error) = ${filter.error}`,
    filter.watch &&
      raw(`EXISTS (SELECT FROM polls AS poll
        WHERE (poll.source_id, poll.job_id) = (job.source_id, job.job_id) AND ${WATCH[filter.watch]})`),
    ...flags,
  ]);
}

/** Someone who types 42 means the number as much as the text. */
function hasMetadata(key: string, value: string): Prisma.Sql {
  const isLiteral = /^(true|false|-?(0|[1-9]\d*)(\.\d+)?)$/.test(value);
  const spellings = [JSON.stringify(value), ...(isLiteral ? [value] : [])];
  const matches = spellings.map((json) => sql`job.metadata @> ${`{${JSON.stringify(key)}:${json}}`}::jsonb`);
  return sql`(${join(matches, " OR ")})`;
}

/** The conditions that no index serves in the list's order. */
export function textConditions({ q, metadataKey, metadataValue, forwarding }: JobFilter): Prisma.Sql[] {
  return given([
    q && sql`job.search_text LIKE fold_case(${`%${q.replace(/[\\%_]/g, "\\$&")}%`}) COLLATE "default"`,
    ...(metadataKey ?? []).map((key, place) => hasMetadata(key, metadataValue?.[place] ?? "")),
    forwarding === "none" && NOT_FORWARDED,
  ]);
}

/**
 * The search index holds runs of three letters or digits, so it cannot find a text that has none.
 * Beyond ASCII, the database's locale decides what a letter is.
 */
export async function hasTextIndex({ q = "", metadataKey }: JobFilter): Promise<boolean> {
  if (metadataKey || /[a-z\d]{3}/i.test(q)) return true;
  const [row] = await db().$queryRaw<{ has: boolean }[]>`SELECT ${q}::text ~ '[[:alnum:]]{3}' AS has`;
  return row?.has === true;
}

export function hasForward(filter: JobFilter): Prisma.Sql | undefined {
  const isWanted = wantedForward(filter);
  if (!isWanted) return undefined;
  return sql`EXISTS (SELECT FROM forwards AS forward
    WHERE (forward.source_id, forward.job_id) = (job.source_id, job.job_id) AND ${isWanted})`;
}
