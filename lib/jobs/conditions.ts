import { metadataSpellings } from "@/lib/common/metadata-spellings";
import { OUTCOMES, type Outcome } from "@/lib/common/words";
import { db, Prisma } from "@/lib/db/client";
import { hasFile } from "@/lib/files/job-list";
import { NOT_FORWARDED, wantedForward } from "@/lib/forwarding/job-list";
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

const anyOf = (name: "model" | "rawEvent", filter: JobFilter) => sql`ANY(${filter[name]}::text[])`;

/** A `lane` condition needs an index in the list's order. A `text` one is tested row by row, or by a text index. */
interface Rule {
  lane?: (filter: JobFilter, wanted: typeof anyOf) => Condition;
  text?: (filter: JobFilter) => Condition | Condition[];
}

/** For a filter that chooses which rows are read: through `lanesOf`, `hasForward` or the range in matching.ts. */
const PLANNED: Rule = {};

const flag = (name: FilterName, yes: Prisma.Sql, no: Prisma.Sql): Rule => ({
  lane: (filter) => filter[name] !== undefined && (filter[name] ? yes : no),
});

const RULES: Rule[] = Object.values({
  source: PLANNED,
  outcome: PLANNED,
  from: PLANNED,
  to: PLANNED,
  minAttempts: PLANNED,
  rawEvent: {
    lane: (filter, wanted) => filter.rawEvent && sql`job.raw_event = ${wanted("rawEvent", filter)}`,
  },
  model: { lane: (filter, wanted) => filter.model && sql`${MODEL} = ${wanted("model", filter)}` },
  error: {
    lane: ({ error }) => error && sql`job.error IS NOT NULL AND job_error_group(job.error) = ${error}`,
  },
  errorCategory: {
    lane: ({ errorCategory }) =>
      errorCategory && sql`job.error IS NOT NULL AND ${ERROR_CATEGORY} = ${errorCategory}`,
  },
  hasError: flag("hasError", sql`job.error IS NOT NULL`, sql`job.error IS NULL`),
  watch: { lane: ({ watch }) => watch && hasWatchState(watch) },
  files: { lane: ({ files }) => files && hasFile(files) },
  degraded: flag("degraded", sql`job.degraded`, sql`NOT job.degraded`),
  overflow: flag("overflow", sql`job.overflow`, sql`NOT job.overflow`),
  conflicting: flag("conflicting", sql`job.conflicting`, sql`NOT job.conflicting`),
  test: flag("test", sql`job.test`, sql`NOT job.test`),
  hasDuplicates: flag("hasDuplicates", sql`job.duplicates > 0`, sql`job.duplicates = 0`),
  hasRetries: flag("hasRetries", sql`job.retries > 0`, sql`job.retries = 0`),
  hasModel: flag("hasModel", sql`${MODEL} > ''`, sql`${MODEL} = ''`),
  hasCost: flag("hasCost", sql`num_nulls(job.cost_usd) = 0`, sql`num_nulls(job.cost_usd) = 1`),
  q: {
    text: ({ q }) => q && sql`job.search_text LIKE fold_case(${likePattern(q)}) COLLATE "default"`,
  },
  metadataKey: {
    text: ({ metadataKey, metadataValue }) =>
      metadataKey?.map((key, place) => hasMetadata(key, metadataValue?.[place] ?? "")),
  },
  // Read with its key.
  metadataValue: {},
  withoutMetadata: {
    text: ({ withoutMetadata }) => withoutMetadata?.map((key) => sql`${metadataText(key)} IS NULL`),
  },
  forwarding: { text: ({ forwarding }) => forwarding === "none" && NOT_FORWARDED },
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

/**
 * The conditions that an index can serve within a lane. It gives the list's order for only one model and
 * raw event at a time, which `wanted` can name.
 */
export function laneConditions(filter: JobFilter, wanted = anyOf): Prisma.Sql[] {
  return given(RULES.map(({ lane }) => lane?.(filter, wanted)));
}

export function hasMetadata(key: string, value: string): Prisma.Sql {
  const matches = metadataSpellings(key, value).map((json) => sql`job.metadata @> ${json}::jsonb`);
  return sql`(${join(matches, " OR ")})`;
}

/** The conditions that no index serves in the list's order. */
export function textConditions(filter: JobFilter): Prisma.Sql[] {
  return given(RULES.flatMap(({ text }) => text?.(filter)));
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
