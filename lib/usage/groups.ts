import { fullIsoTime } from "@/lib/common/time-text";
import type { FilterName } from "@/lib/jobs/fields";
import { filterablePair } from "@/lib/jobs/metadata-pairs";
import { periodRange } from "./calendar";

/** What usage can be grouped by. Safe to import in the browser. */

export const BUILT_IN_GROUPS = ["model", "source", "outcome", "errorCategory", "day", "month"] as const;
export type BuiltInGroup = (typeof BUILT_IN_GROUPS)[number];
export type GroupName = BuiltInGroup | `metadata.${string}`;

export const MAX_GROUP_NAMES = 3;

export const isBuiltInGroup = (name: string): name is BuiltInGroup =>
  BUILT_IN_GROUPS.some((known) => known === name);

export const metadataKeyOf = (name: string) => name.slice("metadata.".length);

/** A name as people type it. Only a metadata key's own letter case matters. */
export function groupNamed(typed: string): GroupName | undefined {
  const text = typed.trim();
  const key = /^metadata\./i.test(text) && metadataKeyOf(text).trim();
  if (key) return `metadata.${key}`;
  return BUILT_IN_GROUPS.find((name) => name.toLowerCase() === text.toLowerCase().replace(/[-_ ]/, ""));
}

/** The job filters, as a query string holds them. */
export type FilterQuery = Partial<Record<FilterName, string[]>>;

const timesIn = (texts: string[] = []) => texts.map((text) => Date.parse(fullIsoTime(text)));
const iso = (time: number) => [new Date(time).toISOString()];

function narrowing(filter: FilterQuery, name: string, value: string | null, timeZone: string): FilterQuery {
  if (!isBuiltInGroup(name)) {
    const { metadataKey = [], metadataValue = [], withoutMetadata = [] } = filter;
    const key = metadataKeyOf(name);
    if (value === null) return { withoutMetadata: [...new Set([...withoutMetadata, key])] };
    if (metadataKey.some((other, place) => other === key && metadataValue[place] === value)) return {};
    return { metadataKey: [...metadataKey, key], metadataValue: [...metadataValue, value] };
  }
  if (value === null) return name === "model" ? { hasModel: ["false"] } : { hasError: ["false"] };
  if (name !== "day" && name !== "month") return { [name]: [value] };
  const { from, to } = periodRange(value, timeZone);
  return {
    from: iso(Math.max(from.getTime(), ...timesIn(filter.from))),
    to: iso(Math.min(to.getTime(), ...timesIn(filter.to))),
  };
}

/** The filter that lists the jobs of one row of the usage under `filter`. Null if none can name its values. */
export function filterOfGroup(
  filter: FilterQuery,
  group: Record<string, string | null>,
  timeZone: string,
): FilterQuery | null {
  const narrowed = { test: ["false"], ...filter };
  for (const [name, value] of Object.entries(group)) {
    if (value !== null && !filterablePair(name, value)) return null;
    Object.assign(narrowed, narrowing(narrowed, name, value, timeZone));
  }
  return narrowed;
}
