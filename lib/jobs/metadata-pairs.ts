/** Safe to import in the browser. */

export interface MetadataPair {
  key: string;
  value: string;
}

/** The limits of a filter: how long a text may be, and how often a name may be repeated. */
export const MAX_FILTER_TEXT = 1000;
export const MAX_FILTER_VALUES = 20;

const MOST_READINGS = 4;

/** The ways to read a search such as `customer:acme`. A key may hold a colon, and a value may be in quotes. */
export function pairsIn(text: string): MetadataPair[] {
  return [...text.matchAll(/:/g)].slice(0, MOST_READINGS).flatMap(({ index }) => {
    const [key, value] = [text.slice(0, index).trim(), text.slice(index + 1).trim()];
    const unquoted = /^["“](.+)["”]$/s.exec(value)?.slice(1) ?? [];
    return key ? [...unquoted, value].map((one) => ({ key, value: one })) : [];
  });
}

/** A key such as `constructor` is no job's unless it was given. */
export function metadataValueOf(metadata: Record<string, unknown> | null, key: string): unknown {
  return metadata && Object.hasOwn(metadata, key) ? metadata[key] : null;
}

const survivesQuery = (text: string) => text !== "" && text === text.trim() && text.length <= MAX_FILTER_TEXT;

/** Null for what `metadataKey` and `metadataValue` cannot name. */
export function filterablePair(key: string, value: unknown): MetadataPair | null {
  if (value === null || typeof value === "object") return null;
  return survivesQuery(key) && survivesQuery(String(value)) ? { key, value: String(value) } : null;
}
