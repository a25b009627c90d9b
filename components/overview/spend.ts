import { apiPath } from "@/components/ui/api";
import type { RANGES } from "@/components/ui/time-range";
import { useView } from "@/components/ui/use-view";

/** Estimates are worked out from the jobs themselves, so they are read apart from the counts, and less often. */
const EVERY_MS = 10_000;

/** What is known of some jobs that have no reported cost. */
export interface Uncosted {
  /** Null if none has an estimate. */
  estimatedUsd: number | null;
  unknown: number;
  /** How many of them a price would cover. */
  unpriced: number;
  /** Where those are, if they are all at one source. */
  source: string | null;
}

export function useUncosted(range: keyof typeof RANGES) {
  const { data, error } = useView(
    apiPath("/usage", { range, by: ["source", "model"], hasCost: false }),
    EVERY_MS,
  );

  /** Undefined until such jobs have been read. */
  function of(wanted: { source?: string; model?: string | null }): Uncosted | undefined {
    const rows = data?.data.filter(({ group }) =>
      Object.entries(wanted).every(([name, value]) => group[name] === value),
    );
    if (!rows?.length) return undefined;
    const sum = (field: "estimatedUsd" | "costEstimated" | "costUnknown" | "unpriced") =>
      rows.reduce((total, row) => total + row[field], 0);
    const unpriced = rows.filter((row) => row.unpriced > 0);
    return {
      estimatedUsd: sum("costEstimated") > 0 ? sum("estimatedUsd") : null,
      unknown: sum("costUnknown"),
      unpriced: sum("unpriced"),
      source: (unpriced.length === 1 && unpriced[0]?.group.source) || null,
    };
  }

  return { of, hasFailed: Boolean(error) };
}
