import { z } from "zod";
import type { Page } from "@/lib/common/schemas";
import type { Outcome } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { decodeCursor, encodeCursor } from "@/lib/db/paging";
import { JOBS_WITH_LOST_FILES } from "@/lib/files/job-list";
import { forwardedJobs } from "@/lib/forwarding/job-list";
import {
  allOf,
  hasForward,
  hasTextIndex,
  inLanes,
  type Lanes,
  laneConditions,
  lanesOf,
  textConditions,
} from "./conditions";
import { withExactSearch } from "./exact-search";
import { type JobFilter, LATEST_TIME } from "./filter-schema";

const { sql, raw } = Prisma;

/** Where fewer than one job in this many matches, an unordered index beats reading the list in order. */
const SPARSE = 100;
const USUAL_PAGE = 50;
/** How many times as far a page is read for, when the first stretch has filled a good part of it. */
const READING_ON = 4;
/** How many more jobs one request reads for a text that no index can narrow down. */
const STRETCH = 10_000;

interface Place {
  createdAt: Date;
  seq: bigint;
}

interface Match extends Place {
  sourceId: number;
  jobId: string;
  outcome: Outcome;
  test: boolean;
}

interface Search {
  filter: JobFilter;
  lanes: Lanes;
  after: Place | undefined;
  /** The last place to look at. */
  until?: Place;
  limit: number;
}

const COLUMNS = raw("job.source_id, job.job_id, job.created_at, job.seq, job.outcome, job.test");

/** They come as one text, since Prisma would hold up the whole process while it converted thousands of rows. */
async function readMatches(query: Prisma.Sql): Promise<Match[]> {
  const [{ packed }] = await db().$queryRaw<[{ packed: string | null }]>`
    SELECT json_agg(json_build_array(source_id, job_id, round(date_part('epoch', created_at) * 1000), seq::text, outcome, test)
      ORDER BY created_at DESC, seq DESC)::text AS packed
    FROM (${query}) AS found`;
  const rows: [number, string, number, string, Outcome, boolean][] = JSON.parse(packed ?? "[]");
  return rows.map(([sourceId, jobId, time, seq, outcome, test]) => ({
    sourceId,
    jobId,
    createdAt: new Date(time),
    seq: BigInt(seq),
    outcome,
    test,
  }));
}

const newestFirst = (alias: string) => raw(`ORDER BY ${alias}.created_at DESC, ${alias}.seq DESC`);

function inRange({ filter: { from, to }, after, until }: Search, alias = "job"): Prisma.Sql {
  const row = raw(alias);
  // An index scan starts from only one bound at each end, so the other is left out.
  const isAfterTighter = after && (!to || after.createdAt < to);
  return allOf(
    until
      ? sql`(${row}.created_at, ${row}.seq) >= (${until.createdAt}::timestamptz, ${until.seq}::bigint)`
      : from && sql`${row}.created_at >= ${from}::timestamptz`,
    isAfterTighter
      ? sql`(${row}.created_at, ${row}.seq) < (${after.createdAt}::timestamptz, ${after.seq}::bigint)`
      : to && sql`${row}.created_at < ${to}::timestamptz`,
  );
}

const rowConditions = ({ filter, lanes }: Search) =>
  allOf(inLanes(lanes), ...laneConditions(filter), ...textConditions(filter));

/** Merges the newest rows of every lane, so a rare combination costs no more than a common one. */
function byLanes(search: Search) {
  const { filter, lanes, limit } = search;
  const lane = sql`FROM jobs AS job
    WHERE job.source_id = source.id AND job.outcome = wanted.outcome AND ${inRange(search)}`;
  const conditions = laneConditions(filter, (name) => raw(`"${name}".value`));
  const each = (name: "model" | "rawEvent") =>
    sql`unnest(${[...new Set(filter[name] ?? [""])]}::text[]) AS ${raw(`"${name}"`)} (value)`;
  const first = (condition: Prisma.Sql) =>
    sql`(SELECT true ${lane} AND ${condition} ${newestFirst("job")} LIMIT 1)`;
  // Two conditions that are each common may never meet. Asking each index first skips most such lanes.
  const isWorthReading = allOf(...(conditions.length > 1 ? conditions.map(first) : []));
  // IS TRUE keeps the planner from searching a text's index once for every lane.
  const texts = textConditions(filter).map((condition) => sql`(${condition}) IS TRUE`);
  return readMatches(sql`
    SELECT found.* FROM unnest(${lanes.sourceIds}::int[]) AS source (id)
    CROSS JOIN unnest(${lanes.outcomes}::text[]) AS wanted (outcome)
    CROSS JOIN ${each("model")} CROSS JOIN ${each("rawEvent")}
    CROSS JOIN LATERAL (
      SELECT ${COLUMNS} ${lane} AND ${isWorthReading} AND ${allOf(...conditions, ...texts, hasForward(filter))} ${newestFirst("job")} LIMIT ${limit}
    ) AS found
    ORDER BY created_at DESC, seq DESC LIMIT ${limit}`);
}

/** The jobs with a matching forward or a lost file, from those tables' own indexes. */
const leadingRows = (filter: JobFilter) =>
  filter.files === "lost" ? JOBS_WITH_LOST_FILES : forwardedJobs(filter);

/** The list's rows in order: all of them, or the leading ones. */
function places(search: Search): Prisma.Sql {
  const rows = leadingRows(search.filter) ?? raw("jobs");
  return sql`FROM ${rows} AS place WHERE ${inRange(search, "place")} ${newestFirst("place")}`;
}

/** Tests the next `size` rows one by one, and stops as soon as it has its fill. */
function byReading(search: Search, size: number) {
  const rows = leadingRows(search.filter)
    ? sql`(SELECT * ${places(search)} LIMIT ${size}) AS place CROSS JOIN LATERAL (
        SELECT * FROM jobs WHERE (source_id, job_id) = (place.source_id, place.job_id) OFFSET 0) AS job`
    : sql`(SELECT * ${places(search)} LIMIT ${size}) AS job`;
  return readMatches(sql`
    SELECT ${COLUMNS} FROM ${rows}
    WHERE ${allOf(rowConditions(search), search.filter.files === "lost" && hasForward(search.filter))}
    ${newestFirst(leadingRows(search.filter) ? "place" : "job")} LIMIT ${search.limit}`);
}

/** Where `byReading` stopped; undefined if the list ends there. */
async function endOfReading(search: Search, size: number): Promise<Place | undefined> {
  const [last, next] = await db().$queryRaw<Place[]>`
    SELECT place.created_at AS "createdAt", place.seq ${places(search)} OFFSET ${size - 1} LIMIT 2`;
  return next && last;
}

/** Collects every job with the text. `OFFSET 0` leaves the planner no other index to prefer. */
function byTextIndex(search: Search) {
  return readMatches(sql`
    SELECT ${COLUMNS} FROM (SELECT * FROM jobs AS job WHERE ${allOf(...textConditions(search.filter))} OFFSET 0) AS job
    WHERE ${allOf(inRange(search), inLanes(search.lanes), ...laneConditions(search.filter), hasForward(search.filter))}
    ${newestFirst("job")} LIMIT ${search.limit}`);
}

/** A text that the other filters have made rare may still be in too many jobs to collect. */
async function isTextCommon(search: Search, size: number): Promise<boolean> {
  const { q, metadataKey, metadataValue, from, to, ...others } = search.filter;
  if (Object.values(others).every((value) => value === undefined)) return false;
  const filter = { q, metadataKey, metadataValue, from, to };
  const limit = size / SPARSE;
  return (await byReading({ ...search, filter, lanes: await lanesOf(filter), limit }, size)).length === limit;
}

async function findMatches(search: Search, enough: number): Promise<{ rows: Match[]; stoppedAt?: Place }> {
  const { filter, limit } = search;
  const hasText = textConditions(filter).length > 0;
  const mayStopShort = enough < limit - 1;
  if (!hasText && !leadingRows(filter) && !mayStopShort) return { rows: await byLanes(search) };

  let size = Math.max(enough, USUAL_PAGE) * SPARSE;
  let rows = await byReading(search, size);
  // At this rate, reading on fills a usual page sooner than an index collects all of the many matches.
  const isFilling = rows.length < enough && rows.length >= USUAL_PAGE / 3;
  if (hasText && isFilling && limit <= USUAL_PAGE + 1) {
    size *= READING_ON;
    rows = await byReading(search, size);
  }
  const stoppedAt = rows.length < limit ? await endOfReading(search, size) : undefined;
  if (!stoppedAt || rows.length >= enough) return { rows, stoppedAt };

  const rest = { ...search, after: stoppedAt, limit: limit - rows.length };
  if (!hasText) return { rows: rows.concat(await byLanes(rest)) };
  // A time range that ends within the stretch is quicker to read than a text that was once common.
  const until = await endOfReading(rest, STRETCH);
  const isShortRange = !until && filter.from;
  if (!isShortRange && (await hasTextIndex(filter)) && !(await isTextCommon(search, size)))
    return { rows: rows.concat(await byTextIndex(rest)) };
  return { rows: rows.concat(await byLanes({ ...rest, until })), stoppedAt: until };
}

const cursorSchema = z
  .tuple([z.int().min(0).max(LATEST_TIME), z.string().regex(/^\d{1,18}$/)])
  .transform(([time, seq]): Place => ({ createdAt: new Date(time), seq: BigInt(seq) }));

interface PageOptions {
  cursor?: string | null;
  limit: number;
  /** A page with this many rows may end early, where filling it would take long. */
  enough?: number;
}

/** The next matching jobs, newest first. Only a null `nextCursor` means the end: a page can be short or empty. */
export async function matchingJobKeys(
  given: JobFilter,
  { cursor, limit, enough = limit }: PageOptions,
): Promise<Page<Match>> {
  const after = cursor ? decodeCursor(cursor, cursorSchema) : undefined;
  const filter = await withExactSearch(given);
  const { rows, stoppedAt } = await findMatches(
    { filter, lanes: await lanesOf(filter), after, limit: limit + 1 },
    enough,
  );
  const last = rows.length > limit ? rows[limit - 1] : stoppedAt;
  return {
    data: rows.slice(0, limit),
    nextCursor: last ? encodeCursor([last.createdAt.getTime(), String(last.seq)]) : null,
  };
}

/** The whole filter as one condition on the row `job`, for a query that reads every match. */
export async function matchesFilter(given: JobFilter): Promise<Prisma.Sql> {
  const filter = await withExactSearch(given);
  const search = { filter, lanes: await lanesOf(filter), after: undefined, limit: 0 };
  const { from, to, test, ...others } = filter;
  // Naming every source and outcome helps the indexes of the other filters, and costs a scan of a period a tenth more.
  if (!test && Object.values(others).every((value) => value === undefined))
    return allOf(inRange(search), ...laneConditions(filter));
  return allOf(inRange(search), rowConditions(search), hasForward(filter));
}

export async function countMatches(filter: JobFilter): Promise<number> {
  const [row] = await db().$queryRaw<{ count: number }[]>`
    SELECT count(*)::int AS count FROM jobs AS job WHERE ${await matchesFilter(filter)}`;
  return row?.count ?? 0;
}
