"use client";

import { parseAsString, parseAsStringLiteral, useQueryStates } from "nuqs";
import { useSources } from "@/components/sources/use-sources";
import { Select } from "@/components/ui/form";
import { formatLocalTime } from "@/components/ui/format";
import { SearchInput } from "@/components/ui/search-input";
import { RANGE_NAMES, RANGES, rangeStart } from "@/components/ui/time-range";
import { REJECTION_REASONS, UNRECOGNIZED_REASONS } from "@/lib/common/words";
import { REASON_TEXT } from "./reason-text";

export const VIEWS = ["rejected", "unrecognized"] as const;
export const NO_FILTERS = { source: null, reason: null, jobId: null, from: null, to: null };

export function useRejectedState() {
  return useQueryStates(
    {
      view: parseAsStringLiteral(VIEWS).withDefault("rejected"),
      source: parseAsString,
      reason: parseAsString,
      jobId: parseAsString,
      from: parseAsString,
      to: parseAsString,
      selected: parseAsString,
    },
    { history: "push" },
  );
}

export function RejectedFilters() {
  const [{ view, source, reason, jobId, from, to }, set] = useRejectedState();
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
        className="w-full sm:w-64"
      />
      <Select
        aria-label="Source"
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
        className="w-64"
      >
        <option value="">Any reason</option>
        {(view === "rejected" ? REJECTION_REASONS : UNRECOGNIZED_REASONS).map((name) => (
          <option key={name} value={name}>
            {REASON_TEXT[name]}
          </option>
        ))}
      </Select>
      <Select
        aria-label="Time range"
        value={from || to ? "chosen" : ""}
        onChange={({ target }) => {
          const range = RANGE_NAMES.find((name) => name === target.value);
          set({ from: range ? rangeStart(range, Date.now()) : null, to: null });
        }}
      >
        <option value="">Any time</option>
        {(from || to) && (
          <option value="chosen">
            {from && `From ${formatLocalTime(from)}`} {to && `until ${formatLocalTime(to)}`}
          </option>
        )}
        {RANGE_NAMES.map((name) => (
          <option key={name} value={name}>
            {RANGES[name].label}
          </option>
        ))}
      </Select>
    </>
  );
}
