import { metadataSpellings } from "@/lib/common/metadata-spellings";
import { OUTCOMES, type Outcome } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { hasFile } from "@/lib/files/job-list";
import { forwardingCondition } from "@/lib/forwarding/job-list";
import { allSources } from "@/lib/sources/cache";
import type { FilterName } from "./fields";
import type { JobFilter } from "./filter-schema";
import { hasWatchState } from "./watch";

/** A filter as SQL about the row `job`. Each expression is spelled exactly as its index is. */

const { sql, raw, join } = Prisma;

export const MODEL = sql`coalesce(job.model, '')`;

export const ERROR_CATEGORY = sql`coalesce(job.error ->> 'category', 'unknown')`;

/** The value under a top-level key, as text. Null unless `metadataValue` can match it. */
export const metadataText = (key: string) => sql`
  CASE WHEN jsonb_typeof(job.metadata -> ${key}::text) IN ('string', 'number', 'boolean')
    THEN job.metadata ->> ${key}::text END`;

/** Matches whatever holds the text. */
export const likePattern = (text: string) => `%${text.replace(/[\\%_]/g, "\\$&")}%`;

type Condition = Prisma.Sql | false | "" | null | undefined;

/** What a name that may be repeated is compared with. An index is in order for only one value at a time. */
type Wanted = (name: "model" | "rawEvent", filter: JobFilter) => Prisma.Sql;
const anyOf: Wanted = (name, filter) => sql`ANY(${filter[name]}::text[])`;

interface Rule {
  where?: (filter: JobFilter, wanted: Wanted) => Condition | Condition[];
  /** Whether an index gives a lane's matches in the list's order. */
  isOrdered?: (filter: JobFilter) => boolean;
}

/** For a filter that is applied elsewhere: by `lanesOf`, by the range, or together with another. */
const ELSEWHERE: Rule = {};

const ordered = (where: Rule["where"]): Rule => ({ where, isOrdered: () => true });

const flag = (name: FilterName, yes: Prisma.Sql, no: Prisma.Sql, indexed = [true]): Rule => ({
  where: (filter) => filter[name] !== undefined && (filter[name] ? yes : no),
  isOrdered: (filter) => indexed.includes(filter[name] === true),
});

const RULES: Rule[] = Object.values({
  source: ELSEWHERE,
  outcome: ELSEWHERE,
  from: ELSEWHERE,
  to: ELSEWHERE,
  q: ELSEWHERE,
  jobId: { where: ({ jobId }) => jobId && sql`job.job_id = ${jobId}` },
  rawEvent: ordered(
    (filter, wanted) => filter.rawEvent && sql`job.raw_event = ${wanted("rawEvent", filter)}`,
  ),
  model: ordered((filter, wanted) => filter.model && sql`${MODEL} = ${wanted("model", filter)}`),
  error: ordered(
    ({ error }) => error && sql`job.error IS NOT NULL AND job_error_group(job.error) = ${error}`,
  ),
  errorCategory: ordered(
    ({ errorCategory }) =>
      errorCategory && sql`job.error IS NOT NULL AND ${ERROR_CATEGORY} = ${errorCategory}`,
  ),
  endedFrom: {
    where: ({ endedFrom }) =>
      endedFrom &&
      sql`EXISTS (SELECT FROM job_ending(job) AS ending WHERE ending.start >= ${endedFrom}::timestamptz)`,
  },
  hasError: flag("hasError", sql`job.error IS NOT NULL`, sql`job.error IS NULL`, []),
  watch: { where: ({ watch }) => watch && hasWatchState(watch) },
  files: { where: ({ files }) => files && hasFile(files) },
  degraded: flag("degraded", sql`job.degraded`, sql`NOT job.degraded`),
  overflow: flag("overflow", sql`job.overflow`, sql`NOT job.overflow`),
  conflicting: flag("conflicting", sql`job.conflicting`, sql`NOT job.conflicting`),
  test: flag("test", sql`job.test`, sql`NOT job.test`),
  hasDuplicates: flag("hasDuplicates", sql`job.duplicates > 0`, sql`job.duplicates = 0`),
  hasRetries: flag("hasRetries", sql`job.retries > 0`, sql`job.retries = 0`),
  hasModel: flag("hasModel", sql`${MODEL} > ''`, sql`${MODEL} = ''`, [false]),
  hasCost: flag("hasCost", sql`num_nulls(job.cost_usd) = 0`, sql`num_nulls(job.cost_usd) = 1`, [true, false]),
  metadataKey: {
    where: ({ metadataKey, metadataValue }) =>
      metadataKey?.map((key, place) => hasMetadata(key, metadataValue?.[place] ?? "")),
  },
  metadataValue: ELSEWHERE,
  withoutMetadata: {
    where: ({ withoutMetadata }) => withoutMetadata?.map((key) => sql`${metadataText(key)} IS NULL`),
  },
  forwarding: { where: forwardingCondition },
  minAttempts: ELSEWHERE,
} satisfies Record<FilterName, Rule>);

const given = (conditions: Condition[]) => conditions.filter((condition) => !!condition);

export const allOf = (...conditions: Condition[]) => join([sql`true`, ...given(conditions)], " AND ");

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

/** Everything that a filter asks of a job, but for its lane, its time and the search. */
export const conditionsOf = (filter: JobFilter, wanted = anyOf) =>
  given(RULES.flatMap(({ where }) => where?.(filter, wanted)));

const rulesOf = (filter: JobFilter) => RULES.filter(({ where }) => where?.(filter, anyOf));

/** Whether one index gives each lane's matches in the list's order, with hardly any to pass over. */
export function hasOrderedIndex(filter: JobFilter): boolean {
  // Leaving out test jobs costs nothing, since they are few.
  const rules = rulesOf({ ...filter, test: filter.test || undefined });
  return !filter.q && rules.length <= 1 && rules.every(({ isOrdered }) => isOrdered?.(filter));
}

/** Whether some index of `jobs` narrows the filter down, in whatever order. */
export async function hasIndex(filter: JobFilter): Promise<boolean> {
  if (filter.metadataKey || rulesOf(filter).some(({ isOrdered }) => isOrdered?.(filter))) return true;
  return filter.q !== undefined && hasTextIndex(filter.q);
}

export function hasMetadata(key: string, value: string): Prisma.Sql {
  const matches = metadataSpellings(key, value).map((json) => sql`job.metadata @> ${json}::jsonb`);
  return sql`(${join(matches, " OR ")})`;
}

export const hasText = (text: string) =>
  sql`job.search_text LIKE search_form(${likePattern(text)}) COLLATE "default"`;

/**
 * The search index holds runs of three letters, digits or marks that join words, so it cannot find a text that has
 * none. Beyond ASCII, the database's locale decides what a letter is.
 */
export async function hasTextIndex(text: string): Promise<boolean> {
  if (/[a-z\d]{3}/i.test(text)) return true;
  const [row] = await db().$queryRaw<{ has: boolean }[]>`
    SELECT search_form(${text}) COLLATE "default" ~ '[[:alnum:]]{3}' AS has`;
  return row?.has === true;
}

/** `IS TRUE` hides the search index, all of which Postgres would read for such a text. */
export async function searchCondition(text: string): Promise<Prisma.Sql> {
  return (await hasTextIndex(text)) ? hasText(text) : sql`(${hasText(text)}) IS TRUE`;
}
