import { z } from "zod";
import { AppError } from "@/lib/common/errors";
import type { Page } from "@/lib/common/schemas";
import { db, Prisma } from "@/lib/db/client";
import { decodeCursor, toPage } from "@/lib/db/paging";
import { matchesFilter } from "@/lib/jobs/matching";
import { JOIN_PRICES, JOINED_ESTIMATE, PRICE_PERIODS } from "@/lib/prices/estimate";
import { type Grouping, groupingOf } from "./groupings";
import { isBuiltInGroup } from "./groups";
import { MAX_GROUPS, type UsageFigures, type UsageQuery, type UsageRow } from "./schemas";

const { sql, raw, join, empty } = Prisma;

/** Its amounts are decimals, as text. */
export type Exact<Row> = Omit<Row, "costUsd" | "estimatedUsd"> & { costUsd: string; estimatedUsd: string };

export const withNumbers = <Row extends Exact<unknown>>(row: Row) => ({
  ...row,
  costUsd: Number(row.costUsd),
  estimatedUsd: Number(row.estimatedUsd),
});

/**
 * Each half of the jobs has an index under exactly its condition. The first holds all that most reports read.
 * `OFFSET 0` spares every row a step of the plan.
 */
const inHalves = (select: Prisma.Sql, matches: Prisma.Sql) => sql`(
  ${select} WHERE ${matches} AND job_label_bytes(job.model, job.metadata) <= 512
  UNION ALL
  ${select} WHERE ${matches} AND job_label_bytes(job.model, job.metadata) > 512
  OFFSET 0
) AS job`;

const spaced = (parts: Prisma.Sql[]) => join([empty, ...parts], " ");

const keyColumn = (place: number) => raw(`key_${place}`);

/** One pass, which collects each group's durations. Sorting the jobs by group would take twice as long. */
function groupSums(matches: Prisma.Sql, groupings: Grouping[], durations: Prisma.Sql): Prisma.Sql {
  const read = groupings.map(({ key }, place) => sql`${key} AS ${keyColumn(place)},`);
  const keys = groupings.map(({ refine }, place) => refine?.(keyColumn(place)) ?? keyColumn(place));
  const jobs = sql`
    SELECT ${spaced(read)} job.outcome, job.metadata, job.cost_usd, job.duration_seconds,
      ${raw(JOINED_ESTIMATE)} AS estimate,
      CASE WHEN job.cost_usd IS NULL AND job.estimated_usd IS NULL AND job.outcome = 'completed' AND job.model <> ''
        THEN price.usd IS NULL END AS lacks_price
    FROM jobs AS job ${raw(JOIN_PRICES)}`;
  return sql`
    SELECT ${spaced(keys.map((key, place) => sql`${key} AS ${keyColumn(place)},`))} count(*) AS jobs,
      count(*) FILTER (WHERE outcome = 'completed') AS completed,
      count(*) FILTER (WHERE outcome = 'failed') AS failed,
      count(*) FILTER (WHERE outcome = 'canceled') AS canceled,
      sum(cost_usd) AS cost_usd, count(cost_usd) AS costed, sum(estimate) AS estimate, count(estimate) AS estimated,
      count(*) FILTER (WHERE lacks_price) AS unpriced,
      count(*) FILTER (WHERE NOT lacks_price AND estimate IS NULL) AS unmeasured,
      ${durations} AS durations
    FROM ${inHalves(jobs, matches)}
    GROUP BY ${raw(keys.map((_, place) => place + 1).join(", ") || "()")}`;
}

/** From the rows `sums` and `percentile`. Durations are in whole milliseconds, so rounding drops only float noise. */
const FIGURES = {
  jobs: "jobs",
  completed: "completed",
  failed: "failed",
  canceled: "canceled",
  pending: "jobs - completed - failed - canceled",
  costUsd: "trim_scale(coalesce(cost_usd, 0))::text",
  estimatedUsd: "trim_scale(coalesce(estimate, 0))::text",
  costKnown: "costed",
  costEstimated: "estimated",
  costUnknown: "jobs - costed - estimated",
  unpriced: "unpriced",
  unmeasured: "unmeasured",
  p50Seconds: "round(seconds[1] * 1e5) / 1e5",
  p95Seconds: "round(seconds[2] * 1e5) / 1e5",
} satisfies Record<keyof UsageFigures, string>;

export const FIGURE_NAMES = Object.keys(FIGURES) as (keyof UsageFigures)[];

/** The planner cannot tell how many groups metadata makes, and would sort. Compiling takes longer than running. */
async function readOne<Row>(query: Prisma.Sql): Promise<Row> {
  const [, [row]] = await db().$transaction([
    db().$executeRaw`SELECT set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
      set_config('work_mem', '64MB', true)`,
    db().$queryRaw<[Row]>(query),
  ]);
  return row;
}

const tooManyGroups = () =>
  new AppError(
    "invalid_request",
    `This makes more than ${MAX_GROUPS.toLocaleString("en-US")} groups. Group by less, or narrow the period or the filters.`,
  );

/** An order has about this many jobs at most. */
const JOBS_PER_ID = 3;
/** A first look for this many values is nearly free, and settles most keys. */
const FEW_VALUES = 700;

/** A key such as an order's id shows itself in the first jobs that have it, long before all are summed. */
async function isLikeAnId(matches: Prisma.Sql, { key }: Grouping): Promise<boolean> {
  const jobs = inHalves(sql`SELECT ${key} AS key FROM jobs AS job`, matches);
  for (const most of [FEW_VALUES, MAX_GROUPS]) {
    // Objects and lists make one group between them.
    const { count } = await readOne<{ count: number }>(sql`
      SELECT count(*)::int FROM (
        SELECT DISTINCT key FROM (SELECT key FROM ${jobs} WHERE key IS NOT NULL LIMIT ${(most + 1) * JOBS_PER_ID}) AS job
        WHERE key !~ '^[[{]'
      ) AS keys`);
    if (count <= most) return false;
  }
  return true;
}

const cursorSchema = z.array(
  z
    .string()
    .regex(/^[^\0]*$/)
    .nullable(),
);

type Values = (string | null)[];

/** Rows are in the order of their groups, with null last. */
export async function readUsage(
  { by = [], timeZone, limit = MAX_GROUPS, cursor, ...filter }: UsageQuery,
  { percentiles = true } = {},
): Promise<Page<Exact<UsageRow>>> {
  const names = [...new Set(by)];
  const after = cursor ? decodeCursor(cursor, cursorSchema.length(names.length)) : null;
  const matches = await matchesFilter({ ...filter, test: filter.test ?? false });
  const groupings: Grouping[] = [];
  for (const name of names) {
    const grouping = await groupingOf(name, filter, timeZone);
    if (!isBuiltInGroup(name) && (await isLikeAnId(matches, grouping))) throw tooManyGroups();
    groupings.push(grouping);
  }

  const texts = groupings.map(
    ({ text }, place) => sql`${text?.(keyColumn(place)) ?? keyColumn(place)} COLLATE "C"`,
  );
  const durations = percentiles ? sql`array_agg(duration_seconds)` : sql`NULL::float8[]`;
  // The rows come as one text, since Prisma would hold up the whole process while it converted thousands.
  const { groups, packed } = await readOne<{ groups: number; packed: string | null }>(sql`
    WITH ${raw(PRICE_PERIODS)}, sums AS (${groupSums(matches, groupings, durations)} LIMIT ${MAX_GROUPS + 1})
    SELECT groups, CASE WHEN groups <= ${MAX_GROUPS} THEN (
      SELECT json_agg(json_build_array(texts, ${raw(Object.values(FIGURES).join(", "))}) ORDER BY texts)::text
      FROM (
        SELECT * FROM (SELECT *, ARRAY[${texts.length > 0 ? join(texts) : empty}]::text[] AS texts FROM sums) AS named
        WHERE (texts > ${after}::text[]) IS NOT FALSE ORDER BY texts LIMIT ${limit + 1}
      ) AS sums, LATERAL (
        SELECT percentile_cont('{0.5, 0.95}'::float8[]) WITHIN GROUP (ORDER BY duration) AS seconds
        FROM (SELECT unnest(durations) AS duration) AS each
      ) AS percentile) END AS packed
    FROM (SELECT count(*)::int AS groups FROM sums) AS counted`);
  if (groups > MAX_GROUPS) throw tooManyGroups();

  const rows: [Values, ...unknown[]][] = JSON.parse(packed ?? "[]");
  const { data, nextCursor } = toPage(rows, limit, ([values]) => values);
  return {
    data: data.map(([values, ...figures]) => {
      const row: Record<string, unknown> = {
        group: Object.fromEntries(names.map((name, place) => [name, values[place]])),
      };
      for (const [place, name] of FIGURE_NAMES.entries()) row[name] = figures[place];
      return row as Exact<UsageRow>;
    }),
    nextCursor,
  };
}
