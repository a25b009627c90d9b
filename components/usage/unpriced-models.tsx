"use client";

import { useState } from "react";
import { AddPrice } from "@/components/prices/add-price";
import { plural } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { useMay } from "@/components/ui/me";
import { needsPrice } from "./figures";
import { useUsage } from "./use-usage";
import type { UsageView } from "./use-usage-view";

const FIRST_MODELS = 3;

/** Such models sink to the end of a table that is sorted by spend, so they are named above it. */
export function UnpricedModels({ view }: { view: UsageView }) {
  const [showsAll, setShowsAll] = useState(false);
  const isAdmin = useMay("admin");
  const rows = useUsage(view, ["model"]).data?.data ?? [];
  const modelsIn = (some: typeof rows, gap: "unpriced" | "unmeasured") =>
    some
      .flatMap(({ group: { model }, [gap]: jobs }) => (model && jobs > 0 ? { model, jobs } : []))
      .sort((one, other) => other.jobs - one.jobs);
  const [unpriced, unmeasured] = [
    modelsIn(rows.filter(needsPrice), "unpriced"),
    modelsIn(rows, "unmeasured"),
  ];
  if (unpriced.length + unmeasured.length === 0) return null;

  return (
    <div className="wrap-anywhere flex flex-wrap items-center gap-x-4 gap-y-1.5 rounded-lg bg-subtle px-3 py-2.5 text-dense text-muted">
      {unpriced.length > 0 &&
        (isAdmin ? "No reported cost and no price for:" : "An admin can add a price for:")}
      {unpriced.slice(0, showsAll ? undefined : FIRST_MODELS).map(({ model, jobs }) => (
        <span key={model}>
          <bdi className="text-ink">{model}</bdi> ({plural(jobs, "job")}){" "}
          <span className="ml-1.5">
            <AddPrice model={model} />
          </span>
        </span>
      ))}
      {!showsAll && unpriced.length > FIRST_MODELS && (
        <button type="button" className="link" onClick={() => setShowsAll(true)}>
          Show {unpriced.length - FIRST_MODELS} more
        </button>
      )}
      {unmeasured.length > 0 && (
        <span className="flex items-center">
          Some prices could not be applied
          <Hint about="these prices">
            A price per output or per second needs a count, and the provider gave none for{" "}
            {unmeasured.map(({ model, jobs }) => `${plural(jobs, "job")} of ${model}`).join(", ")}.
          </Hint>
        </span>
      )}
    </div>
  );
}
