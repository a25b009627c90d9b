"use client";

import { useState } from "react";
import { apiPath, useApi } from "@/components/ui/api";
import { includesText } from "@/components/ui/includes-text";
import { SearchInput } from "@/components/ui/search-input";
import type { Suggestion } from "@/components/ui/suggestion-list";
import { useDebounced } from "@/components/ui/use-debounced";
import { MAX_FILTER_TEXT, type MetadataPair, pairsIn } from "@/lib/jobs/metadata-pairs";
import { given, type JobFilterState } from "./use-job-filter";
import { useMetadataKeys } from "./use-metadata-keys";

const MOST_KEYS = 5;

const isSame = (one: string, other: string) => one.toLowerCase() === other.toLowerCase();

/** The values that fit what is typed: under its key if it names one, or else under any. */
function useFittingValues(text: string, keys: string[]): MetadataPair[] {
  const pair = pairsIn(text).find(({ key }) => keys.some((known) => isSame(known, key)));
  const part = pair?.value ?? text;
  const path =
    text && text.length <= MAX_FILTER_TEXT
      ? apiPath("/jobs/metadata-values", { key: pair?.key, q: part })
      : null;
  const found = useApi(useDebounced(path), { keepPrevious: true }).data?.data ?? [];
  // The reply may be to an earlier text.
  return path
    ? found.filter(({ key, value }) => (!pair || isSame(key, pair.key)) && includesText(value, part))
    : [];
}

/** The search box, which suggests the metadata in use. */
export function JobSearch({ filter, className }: { filter: JobFilterState; className?: string }) {
  // Null until the box is first used.
  const [entered, setText] = useState<string | null>(null);
  const text = entered ?? "";
  const keys = useMetadataKeys({ isWanted: entered !== null }) ?? [];
  const values = useFittingValues(text, keys);
  const q = filter.values.q[0] ?? "";

  const suggestions: Suggestion[] = [
    ...keys
      .filter((key) => key.toLowerCase().startsWith(text.toLowerCase()))
      .slice(0, MOST_KEYS)
      .map((key) => ({
        id: JSON.stringify([key]),
        text: `${key}:`,
        label: (
          <>
            {key}:<span className="text-muted">…</span>
          </>
        ),
      })),
    ...values.map(({ key, value }) => ({
      id: JSON.stringify([key, value]),
      text: "",
      label: (
        <>
          <span className="text-muted">{key}:</span>
          {value}
        </>
      ),
      onPick: () => filter.set({ ...filter.withPair({ key, value }), q: null }),
    })),
  ];

  function search(typed: string) {
    // A key that still lacks its value would only empty the list.
    const wanted = keys.some((key) => isSame(`${key}:`, typed.trim())) ? "" : typed;
    if (wanted !== q) filter.set({ q: given(wanted) }, { history: q ? "replace" : "push" });
  }

  return (
    <SearchInput
      label="Search jobs"
      placeholder="Search id, prompt, error or key:value"
      value={q}
      onChange={search}
      onType={(typed) => setText(typed.trim())}
      suggestions={suggestions}
      className={className}
    />
  );
}
