"use client";

import { createMultiParser, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useSources } from "@/components/sources/use-sources";
import { FilterSelect } from "@/components/ui/filter-select";
import { RangeStart, useRangeStart } from "@/components/ui/range-start";
import { useFilterTime } from "@/components/ui/relative-time";
import { SearchInput } from "@/components/ui/search-input";
import { RANGE_NAMES, RANGES } from "@/components/ui/time-range";
import { REASON_TEXT } from "@/lib/common/reason-text";
import { REJECTION_REASONS, type Reason, UNRECOGNIZED_REASONS } from "@/lib/common/words";

export const VIEWS = ["rejected", "unrecognized"] as const;
export const NO_FILTERS = { source: null, reason: null, jobId: null, from: null, to: null, range: null };

/** A repeated name reads as the API reads it: a list with commas between. */
const parseAsList = createMultiParser({
  parse: (values) => values.filter(Boolean).join(",") || null,
  serialize: (list: string) => [list],
});

export function useRejectedState() {
  return useQueryStates(
    {
      view: parseAsStringLiteral(VIEWS).withDefault("rejected"),
      source: parseAsList,
      reason: parseAsList,
      jobId: parseAsString,
      from: parseAsString,
      to: parseAsString,
      range: parseAsStringLiteral(RANGE_NAMES),
      selected: parseAsString,
    },
    { history: "push" },
  );
}

export function RejectedFilters() {
  const [{ view, source, reason, jobId, from, to, range }, set] = useRejectedState();
  const start = useRangeStart(range);
  const timeText = useFilterTime();
  const period = [from && `From ${timeText(from)}`, to && `until ${timeText(to)}`].filter(Boolean).join(" ");
  const reasons: readonly Reason[] = view === "rejected" ? REJECTION_REASONS : UNRECOGNIZED_REASONS;
  const slugs = new Set([
    ...(useSources().data?.data.map(({ slug }) => slug) ?? []),
    ...(source ? [source] : []),
  ]);
  return (
    <>
      <SearchInput
        label="Find by job id"
        value={jobId ?? ""}
        onChange={(text) => set({ jobId: text || null }, { history: "replace" })}
        className="w-full md:mr-2 md:w-80"
      />
      <FilterSelect
        label="Source"
        any="Any source"
        value={source ?? ""}
        options={[...slugs].sort().map((slug) => ({ value: slug, text: slug }))}
        onChange={(slug) => set({ source: slug || null })}
      />
      <FilterSelect
        label="Reason"
        any="Any reason"
        value={reason ?? ""}
        options={[
          ...(reason && !reasons.some((name) => name === reason) ? [{ value: reason, text: reason }] : []),
          ...reasons.map((name) => ({ value: name, text: REASON_TEXT[name] })),
        ]}
        onChange={(name) => set({ reason: name || null })}
      />
      <FilterSelect
        label="Time range"
        any="Any time"
        value={range ?? (period ? "chosen" : "")}
        options={[
          ...(period ? [{ value: "chosen", text: period }] : []),
          ...RANGE_NAMES.map((name) => ({ value: name, text: RANGES[name].label })),
        ]}
        onChange={(chosen) =>
          set({ range: RANGE_NAMES.find((name) => name === chosen) ?? null, from: null, to: null })
        }
      />
      <RangeStart start={start} onPin={(from, to) => set({ range: null, from, to })} />
    </>
  );
}
