"use client";

import { useState } from "react";
import { AddPrice } from "@/components/prices/add-price";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { useMay } from "@/components/ui/me";
import { Notice } from "@/components/ui/notice";
import { useUsage } from "./use-usage";
import type { UsageView } from "./use-usage-view";

const FIRST_MODELS = 3;

/** Such models sink to the end of a table that is sorted by spend, so they are named above it. */
export function UnpricedModels({ view }: { view: UsageView }) {
  const [showsAll, setShowsAll] = useState(false);
  const isAdmin = useMay("admin");
  const models = (useUsage(view, ["model"]).data?.data ?? [])
    .flatMap(({ group: { model }, unpriced }) => (model && unpriced > 0 ? { model, unpriced } : []))
    .sort((one, other) => other.unpriced - one.unpriced);
  if (models.length === 0) return null;
  return (
    <Notice
      tone="neutral"
      title={`Some completed jobs have no cost. ${isAdmin ? "Add" : "An admin can add"} a price to estimate them.`}
    >
      <ul aria-label="Models that need a price" className="mt-1.5 flex flex-wrap items-center gap-x-6 gap-y-1.5">
        {models.slice(0, showsAll ? undefined : FIRST_MODELS).map(({ model, unpriced }) => (
          <li key={model} className="flex items-center gap-2">
            <span>
              {model} <span className="whitespace-nowrap text-muted">{plural(unpriced, "job")}</span>
            </span>
            <AddPrice model={model} />
          </li>
        ))}
        {!showsAll && models.length > FIRST_MODELS && (
          <li>
            <Button variant="ghost" size="sm" onClick={() => setShowsAll(true)}>
              Show {models.length - FIRST_MODELS} more
            </Button>
          </li>
        )}
      </ul>
    </Notice>
  );
}
