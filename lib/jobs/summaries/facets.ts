import { Prisma } from "@/lib/db/client";
import type { FilterName } from "../fields";
import type { JobFilter } from "../filter-schema";

const { sql } = Prisma;

/** The lengths of the periods that are summarized, in minutes. Every time zone's offset is a multiple of the last. */
export const GRAINS = [1440, 240, 60, 15];

/** Each facet's value for a row of `job_changes`. A row counts under the facets where it is not NULL. */
export const FACETS = {
  all: sql`''`,
  model: sql`coalesce(model, '')`,
  rawEvent: sql`raw_event`,
  error: sql`error_group`,
  degraded: sql`CASE WHEN degraded THEN '' END`,
  hasDuplicates: sql`CASE WHEN has_duplicates THEN '' END`,
  hasRetries: sql`CASE WHEN has_retries THEN '' END`,
} satisfies Partial<Record<FilterName | "all", Prisma.Sql>>;
export type Facet = keyof typeof FACETS;

/** The facet and values that answer a filter; null if it asks for more than one, or for something else. */
export function facetOf(filter: JobFilter): { facet: Facet; values: string[]; hasCost?: boolean } | null {
  const { source, outcome, from, to, test, hasCost, ...rest } = filter;
  const [first, second] = Object.entries(rest).filter(([, value]) => value !== undefined);
  if (second || test) return null;
  if (!first) return { facet: "all", values: [""], hasCost };
  const [name, value] = first;
  if (name === "hasModel" && value === false) return { facet: "model", values: [""], hasCost };
  if (!(name in FACETS) || value === false) return null;
  return { facet: name as Facet, values: value === true ? [""] : [value].flat().map(String), hasCost };
}
