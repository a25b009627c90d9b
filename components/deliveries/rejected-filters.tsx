"use client";

import { createMultiParser, parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useSources } from "@/components/sources/use-sources";
import { Select } from "@/components/ui/form";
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
        className="w-full sm:w-56"
      />
      <Select
        aria-label="Source"
        className="w-40"
        value={source ?? ""}
        onChange={(event) => set({ source: event.target.value || null })}
      >
        <option value="">Any source</option>
        {[...slugs].sort().map((slug) => (
          <option key={slug}>{slug}</option>
        ))}
      </Select>
      <Select
        aria-label="Reason"
        value={reason ?? ""}
        onChange={(event) => set({ reason: event.target.value || null })}
        className="w-40"
      >
        <option value="">Any reason</option>
        {reason && !reasons.some((name) => name === reason) && <option>{reason}</option>}
        {reasons.map((name) => (
          <option key={name} value={name}>
            {REASON_TEXT[name]}
          </option>
        ))}
      </Select>
      <Select
        aria-label="Time range"
        value={range ?? (from || to ? "chosen" : "")}
        onChange={({ target }) =>
          set({ range: RANGE_NAMES.find((name) => name === target.value) ?? null, from: null, to: null })
        }
      >
        <option value="">Any time</option>
        {(from || to) && (
          <option value="chosen">
            {from && `From ${timeText(from)}`} {to && `until ${timeText(to)}`}
          </option>
        )}
        {RANGE_NAMES.map((name) => (
          <option key={name} value={name}>
            {RANGES[name].label}
          </option>
        ))}
      </Select>
      <RangeStart start={start} onPin={(from, to) => set({ range: null, from, to })} />
    </>
  );
}
