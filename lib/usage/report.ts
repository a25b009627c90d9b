import { z } from "zod";
import { AppError } from "@/lib/common/errors";
import type { Page } from "@/lib/common/schemas";
import { db, Prisma, type Queryable } from "@/lib/db/client";
import { decodeCursor, toPage } from "@/lib/db/paging";
import { matchesFilter } from "@/lib/jobs/matching";
import { JOIN_PRICES, joinedEstimate, PRICE_PERIODS } from "@/lib/prices/estimate";
import { type Grouping, groupingOf } from "./groupings";
import { isBuiltInGroup } from "./groups";
import { MAX_GROUPS, type UsageFigures, type UsageQuery, type UsageRow } from "./schemas";
import { summariesSuffice, summedJobs } from "./summed-jobs";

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

/** The rows that a report adds up: the jobs themselves, or sums that each stand for several. */
interface Rows {
  /** Gives the row `job`, with these columns of each match. */
  select: (columns: Prisma.Sql) => Prisma.Sql;
  /** How many jobs a row stands for. */
  jobs: string;
  /** Counts the jobs of a group's rows. */
  count: string;
  durations: string;
}

const jobRows = (matches: Prisma.Sql, percentiles: boolean): Rows => ({
  select: (columns) =>
    inHalves(
      sql`SELECT ${columns}, job.metadata, job.duration_seconds FROM jobs AS job ${raw(JOIN_PRICES)}`,
      matches,
    ),
  jobs: "1",
  count: "count(*)",
  durations: percentiles ? "array_agg(duration_seconds)" : "NULL::float8[]",
});

const summedRows = (matches: Prisma.Sql, summed: Prisma.Sql): Rows => ({
  select: (columns) =>
    sql`(SELECT ${columns}, job.jobs FROM ${summed} AS job ${raw(JOIN_PRICES)} WHERE ${matches} OFFSET 0) AS job`,
  jobs: "job.jobs",
  count: "sum(jobs)",
  durations: "NULL::float8[]",
});

/** One pass, which collects each group's durations. Sorting the jobs by group would take twice as long. */
function groupSums(rows: Rows, groupings: Grouping[]): Prisma.Sql {
  const read = groupings.map(({ key }, place) => sql`${key} AS ${keyColumn(place)},`);
  const keys = groupings.map(({ refine }, place) => refine?.(keyColumn(place)) ?? keyColumn(place));
  const count = (condition: string) => raw(`coalesce(${rows.count} FILTER (WHERE ${condition}), 0)`);
  const columns = sql`${spaced(read)} job.outcome, job.cost_usd, ${raw(joinedEstimate(rows.jobs))} AS estimate,
    CASE WHEN job.cost_usd IS NULL AND job.estimated_usd IS NULL AND job.outcome = 'completed' AND job.model <> ''
      THEN price.usd IS NULL END AS lacks_price`;
  return sql`
    SELECT ${spaced(keys.map((key, place) => sql`${key} AS ${keyColumn(place)},`))}
      coalesce(${raw(rows.count)}, 0) AS jobs,
      ${count("outcome = 'completed'")} AS completed,
      ${count("outcome = 'failed'")} AS failed,
      ${count("outcome = 'canceled'")} AS canceled,
      sum(cost_usd) AS cost_usd, ${count("cost_usd IS NOT NULL")} AS costed,
      sum(estimate) AS estimate, ${count("estimate IS NOT NULL")} AS estimated,
      ${count("lacks_price")} AS unpriced,
      ${count("NOT lacks_price AND estimate IS NULL")} AS unmeasured,
      ${raw(rows.durations)} AS durations
    FROM ${rows.select(columns)}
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
function inOneSnapshot<Result>(read: (client: Queryable) => Promise<Result>): Promise<Result> {
  return db().$transaction(
    async (client) => {
      await client.$executeRaw`SELECT set_config('enable_sort', 'off', true), set_config('jit', 'off', true),
        set_config('work_mem', '64MB', true)`;
      return read(client);
    },
    { isolationLevel: "RepeatableRead" },
  );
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
    const [{ count }] = await inOneSnapshot(
      (client) => client.$queryRaw<[{ count: number }]>`
      SELECT count(*)::int FROM (
        SELECT DISTINCT key FROM (SELECT key FROM ${jobs} WHERE key IS NOT NULL LIMIT ${(most + 1) * JOBS_PER_ID}) AS job
        WHERE key !~ '^[[{]'
      ) AS keys`,
    );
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
export async function readUsage(query: UsageQuery, maxGroups = MAX_GROUPS): Promise<Page<Exact<UsageRow>>> {
  const { by = [], timeZone, percentiles, limit = maxGroups, cursor, ...filter } = query;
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
  const { groups, packed } = await inOneSnapshot(async (client) => {
    const rows =
      !percentiles && summariesSuffice(filter, groupings)
        ? summedRows(matches, await summedJobs(client, filter, groupings))
        : jobRows(matches, percentiles);
    // The rows come as one text, since Prisma would hold up the whole process while it converted thousands.
    const [report] = await client.$queryRaw<[{ groups: number; packed: string | null }]>`
      WITH ${raw(PRICE_PERIODS)}, sums AS (${groupSums(rows, groupings)} LIMIT ${maxGroups + 1})
      SELECT groups, CASE WHEN groups <= ${maxGroups} THEN (
        SELECT json_agg(json_build_array(texts, ${raw(Object.values(FIGURES).join(", "))}) ORDER BY texts)::text
        FROM (
          SELECT * FROM (SELECT *, ARRAY[${texts.length > 0 ? join(texts) : empty}]::text[] AS texts FROM sums) AS named
          WHERE (texts > ${after}::text[]) IS NOT FALSE ORDER BY texts LIMIT ${limit + 1}
        ) AS sums, LATERAL (
          SELECT percentile_cont('{0.5, 0.95}'::float8[]) WITHIN GROUP (ORDER BY duration) AS seconds
          FROM (SELECT unnest(durations) AS duration) AS each
        ) AS percentile) END AS packed
      FROM (SELECT count(*)::int AS groups FROM sums) AS counted`;
    return report;
  });
  if (groups > maxGroups) throw tooManyGroups();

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
