import { z } from "zod";
import type { Page } from "@/lib/common/schemas";
import type { Outcome } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { decodeCursor, encodeCursor } from "@/lib/db/paging";
import { JOBS_WITH_LOST_FILES } from "@/lib/files/job-list";
import { forwardedJobs } from "@/lib/forwarding/job-list";
import {
  allOf,
  conditionsOf,
  hasIndex,
  hasOrderedIndex,
  inLanes,
  type Lanes,
  lanesOf,
  searchCondition,
} from "./conditions";
import { withExactSearch } from "./exact-search";
import { type JobFilter, LATEST_TIME } from "./filter-schema";

const { sql, raw } = Prisma;

/** Where fewer than one job in this many matches, the indexes beat reading the list in order. */
const SPARSE = 200;
const NEWEST_READ = { least: 10_000, most: 50_000 };
/** For when the newest jobs all came at once. */
const SHORTEST_PERIOD_MS = 60_000;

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
  /** The search for `filter.q`, if there is one. */
  text?: Prisma.Sql;
  after?: Place;
}

interface Wanted {
  limit: number;
  /** A page with this many rows may end early, where filling it would take long. */
  enough: number;
}

interface Found {
  rows: Match[];
  /** Set if jobs beyond this place have not been looked at. */
  stoppedAt?: Place;
}

const COLUMNS = raw("job.source_id, job.job_id, job.created_at, job.seq, job.outcome, job.test");

/** The rows come as one text, since Prisma would hold up the whole process while it converted thousands. */
const packMatches = (query: Prisma.Sql) => sql`
  SELECT json_agg(json_build_array(source_id, job_id, round(date_part('epoch', created_at) * 1000), seq::text, outcome, test)
    ORDER BY created_at DESC, seq DESC)::text AS packed, count(*)::int AS count
  FROM (${query}) AS found`;

interface Packed {
  packed: string | null;
}

function unpackMatches({ packed }: Packed): Match[] {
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

async function readMatches(query: Prisma.Sql): Promise<Match[]> {
  const [found] = await db().$queryRaw<[Packed]>(packMatches(query));
  return unpackMatches(found);
}

const newestFirst = (alias: string) => raw(`ORDER BY ${alias}.created_at DESC, ${alias}.seq DESC`);

function inRange({ filter: { from, to }, after }: Search, alias = "job"): Prisma.Sql {
  const row = raw(alias);
  // An index scan starts from only one bound, so the other is left out.
  const isAfterTighter = after && (!to || after.createdAt < to);
  return allOf(
    from && sql`${row}.created_at >= ${from}::timestamptz`,
    isAfterTighter
      ? sql`(${row}.created_at, ${row}.seq) < (${after.createdAt}::timestamptz, ${after.seq}::bigint)`
      : to && sql`${row}.created_at < ${to}::timestamptz`,
  );
}

const rowConditions = ({ filter, lanes, text }: Search) =>
  allOf(inLanes(lanes), text, ...conditionsOf(filter));

/** Merges the newest rows of every lane, so a rare value costs no more than a common one. */
function byLanes(search: Search, limit: number) {
  const { filter, lanes } = search;
  return readMatches(sql`
    SELECT found.* FROM unnest(${lanes.sourceIds}::int[]) AS source (id),
      unnest(${lanes.outcomes}::text[]) AS ending (outcome),
      unnest(${[...new Set(filter.model ?? filter.rawEvent ?? [""])]}::text[]) AS wanted (value), LATERAL (
      SELECT ${COLUMNS} FROM jobs AS job
      WHERE job.source_id = index_key(source.id) AND job.outcome = index_key(ending.outcome)
        AND ${allOf(inRange(search), ...conditionsOf(filter, () => sql`index_key(wanted.value)`))}
      ${newestFirst("job")} LIMIT ${limit}
    ) AS found
    ${newestFirst("found")} LIMIT ${limit}`);
}

/** Tests the next `size` jobs one by one, and stops as soon as it has its fill. That settles whatever is common. */
async function byReading(search: Search, limit: number, size: number): Promise<Found> {
  // The tables of files and forwards can list their own jobs in order.
  const listed = search.filter.files === "lost" ? JOBS_WITH_LOST_FILES : forwardedJobs(search.filter);
  const places = sql`FROM ${listed ?? raw("jobs")} AS place WHERE ${inRange(search, "place")} ${newestFirst("place")}`;
  const jobs = listed
    ? sql`(SELECT * ${places} LIMIT ${size}) AS place CROSS JOIN LATERAL (
        SELECT * FROM jobs WHERE (source_id, job_id) = (place.source_id, place.job_id) OFFSET 0) AS job`
    : sql`(SELECT * ${places} LIMIT ${size}) AS job`;
  // IS TRUE forbids a join, which would read all of another table before the first row.
  const found = packMatches(sql`
    SELECT ${COLUMNS} FROM ${jobs} WHERE (${rowConditions(search)}) IS TRUE
    ${newestFirst(listed ? "place" : "job")} LIMIT ${limit}`);
  // Where it stopped is read in the same snapshot. A job that came or went in between would shift that place.
  const [last, next] = await db().$queryRaw<[Packed & Place, Place?]>`
    SELECT packed, stop.created_at AS "createdAt", stop.seq FROM (${found}) AS found LEFT JOIN LATERAL (
      SELECT * FROM (SELECT place.created_at, place.seq ${places} OFFSET ${size - 1} LIMIT 2) AS stop
      WHERE found.count < ${limit} OFFSET 0) AS stop ON true
    ${newestFirst("stop")}`;
  return { rows: unpackMatches(last), stoppedAt: next && { createdAt: last.createdAt, seq: last.seq } };
}

/**
 * Has Postgres find all matches by whichever indexes it likes, and sorts them.
 * `OFFSET 0` hides the limit, which would tempt it to read every job in the hope of early matches.
 */
const byCollecting = (search: Search, limit: number) =>
  readMatches(sql`
    SELECT * FROM (SELECT ${COLUMNS} FROM jobs AS job WHERE ${inRange(search)} AND ${rowConditions(search)} OFFSET 0) AS job
    ${newestFirst("job")} LIMIT ${limit}`);

/** Where no index helps, goes on through the history in periods that double in length. */
async function byPeriods(
  search: Search,
  { rows, stoppedAt }: Required<Found>,
  { limit, enough }: Wanted,
): Promise<Found> {
  const [span] = await db().$queryRaw<{ oldest: Date | null; newest: Date | null }[]>`
    SELECT min(created_at) AS oldest, max(created_at) AS newest FROM jobs AS job WHERE ${inRange(search)}`;
  if (!span?.oldest || !span.newest) return { rows };

  let after = stoppedAt;
  let length = Math.max(span.newest.getTime() - after.createdAt.getTime(), SHORTEST_PERIOD_MS);
  do {
    length *= 2;
    const end = after.createdAt.getTime();
    const from = new Date(Math.max(end - length, span.oldest.getTime()));
    const filter = { ...search.filter, from, to: new Date(end + 1) };
    rows = rows.concat(await byCollecting({ ...search, filter, after }, limit - rows.length));
    if (from <= span.oldest) return { rows };
    after = { createdAt: from, seq: 0n };
  } while (rows.length < enough);
  return { rows, stoppedAt: after };
}

/** One query with a limit would be ten times slower for a model, a text or a forward's state that only old jobs have. */
async function findMatches(search: Search, { limit, enough }: Wanted): Promise<Found> {
  if (search.filter.jobId) return { rows: await byCollecting(search, limit) };
  if (hasOrderedIndex(search.filter)) return { rows: await byLanes(search, limit) };
  const size = Math.min(Math.max(enough * SPARSE, NEWEST_READ.least), NEWEST_READ.most);
  const { rows, stoppedAt } = await byReading(search, limit, size);
  if (!stoppedAt || rows.length >= enough) return { rows, stoppedAt };
  if (!(await hasIndex(search.filter))) return byPeriods(search, { rows, stoppedAt }, { limit, enough });
  return { rows: rows.concat(await byCollecting({ ...search, after: stoppedAt }, limit - rows.length)) };
}

async function searchFor(given: JobFilter): Promise<Search> {
  const filter = await withExactSearch(given);
  return {
    filter,
    lanes: await lanesOf(filter),
    text: filter.q ? await searchCondition(filter.q) : undefined,
  };
}

const cursorSchema = z
  .tuple([z.int().min(0).max(LATEST_TIME), z.string().regex(/^\d{1,18}$/)])
  .transform(([time, seq]): Place => ({ createdAt: new Date(time), seq: BigInt(seq) }));

type PageOptions = Partial<Wanted> & { limit: number; cursor?: string | null };

/** The next matching jobs, newest first. Every page but the last has `enough` of them. */
export async function matchingJobKeys(
  filter: JobFilter,
  { cursor, limit, enough = limit }: PageOptions,
): Promise<Page<Match>> {
  const after = cursor ? decodeCursor(cursor, cursorSchema) : undefined;
  const search = { ...(await searchFor(filter)), after };
  const { rows, stoppedAt } = await findMatches(search, { limit: limit + 1, enough });
  const last = rows.length > limit ? rows[limit - 1] : stoppedAt;
  return {
    data: rows.slice(0, limit),
    nextCursor: last ? encodeCursor([last.createdAt.getTime(), String(last.seq)]) : null,
  };
}

/** The whole filter as one condition on the row `job`, for a query that reads every match. */
export async function matchesFilter(filter: JobFilter): Promise<Prisma.Sql> {
  const search = await searchFor(filter);
  const { from, to, test, ...others } = filter;
  // Naming every source and outcome helps the indexes of the other filters, and costs a scan of a period a tenth more.
  if (!test && Object.values(others).every((value) => value === undefined))
    return allOf(inRange(search), ...conditionsOf(filter));
  return allOf(inRange(search), rowConditions(search));
}

export async function countMatches(filter: JobFilter): Promise<number> {
  const [row] = await db().$queryRaw<{ count: number }[]>`
    SELECT count(*)::int AS count FROM jobs AS job WHERE ${await matchesFilter(filter)}`;
  return row?.count ?? 0;
}
