import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useMemo } from "react";
import { RANGE_NAMES, rangeStart } from "@/components/ui/time-range";
import type { JobFilter } from "@/lib/jobs/filter-schema";

const FILTER_NAMES = [
  ...["q", "source", "outcome", "rawEvent", "model", "error", "from", "to", "degraded", "overflow"],
  ...["conflicting", "test", "hasDuplicates", "hasRetries", "hasModel", "hasCost", "watch"],
  ...["metadataKey", "metadataValue", "forwarding", "minAttempts"],
] as (keyof JobFilter)[];

const PARSERS = {
  ...(Object.fromEntries(FILTER_NAMES.map((name) => [name, parseAsString])) as Record<
    keyof JobFilter,
    typeof parseAsString
  >),
  range: parseAsStringLiteral(RANGE_NAMES),
};

export type JobFilterState = ReturnType<typeof useJobFilter>;

/** The page's URL holds the API's own filter names, and `range` for a time range that ends now. */
export function useJobFilter() {
  const [values, set] = useQueryStates(PARSERS, { history: "push" });
  const { range, ...given } = values;
  // Fixed when the range is chosen: a start that moved would begin the list again each time.
  const start = useMemo(() => range && rangeStart(range, Date.now()), [range]);
  const query: Record<string, string> = Object.fromEntries(
    Object.entries({ ...given, from: start ?? given.from }).flatMap(([name, value]) =>
      value?.trim() ? [[name, value]] : [],
    ),
  );
  return { values, query, isSet: Object.keys(query).length > 0, set, clear: () => set(null) };
}
