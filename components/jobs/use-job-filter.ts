import { createMultiParser, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useRangeStart } from "@/components/ui/range-start";
import { RANGE_NAMES } from "@/components/ui/time-range";
import type { FilterName } from "@/lib/jobs/fields";
import type { MetadataPair } from "@/lib/jobs/metadata-pairs";
import { FILTER_NAMES } from "./filter-labels";

/** Every value of a name goes to the API, which alone decides what a repeat means. */
const everyValue = createMultiParser<string[]>({
  parse: (values) => values.filter(Boolean),
  serialize: (values) => values.filter(Boolean),
  eq: (a, b) => JSON.stringify(a.filter(Boolean)) === JSON.stringify(b.filter(Boolean)),
}).withDefault([]);

const PARSERS = {
  ...(Object.fromEntries(FILTER_NAMES.map((name) => [name, everyValue])) as Record<
    FilterName,
    typeof everyValue
  >),
  range: parseAsStringLiteral(RANGE_NAMES),
};

/** A control's value, as a filter's. */
export const given = (value: string) => (value ? [value] : []);

export type JobFilterState = ReturnType<typeof useJobFilter>;

/** The page's URL holds the API's own filter names, and `range` for a time range that ends now. */
export function useJobFilter() {
  const [values, set] = useQueryStates(PARSERS, { history: "push" });
  const { range, ...lists } = values;
  const start = useRangeStart(range);
  const named: Partial<Record<FilterName, string[]>> = Object.fromEntries(
    Object.entries(lists)
      .map(([name, list]) => [name, list.filter((value) => value.trim())] as const)
      .filter(([, list]) => list.length > 0),
  );
  const query = range ? { ...named, range } : named;
  return {
    values,
    /** For links and `useView`. It stays the same while the range slides. */
    query,
    /** For the API, with the range's present start. */
    pinned: start ? { ...named, from: start } : named,
    start,
    isSet: Object.keys(query).length > 0,
    set,
    /** The change that adds a pair. A job has one value under a key, so it replaces another under the same. */
    withPair({ key, value }: MetadataPair) {
      const isKept = (_: string, place: number) => values.metadataKey[place] !== key;
      return {
        metadataKey: [...values.metadataKey.filter(isKept), key],
        metadataValue: [...values.metadataValue.filter(isKept), value],
        withoutMetadata: values.withoutMetadata.filter((without) => without !== key),
      };
    },
    clear: () => set(null),
  };
}
