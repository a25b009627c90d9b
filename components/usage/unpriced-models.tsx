"use client";

import { useState } from "react";
import { AddPrice } from "@/components/prices/add-price";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { useMay } from "@/components/ui/me";
import { Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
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

  return (
    <>
      {unpriced.length > 0 && (
        <Notice
          tone="neutral"
          title={`Some completed jobs have no cost. ${isAdmin ? "Add" : "An admin can add"} a price to estimate them.`}
        >
          <ul className="mt-1.5 flex flex-wrap items-center gap-x-6 gap-y-1.5">
            {unpriced.slice(0, showsAll ? undefined : FIRST_MODELS).map(({ model, jobs }) => (
              <li key={model} className="flex items-center gap-2">
                <span className="wrap-anywhere">
                  <bdi>{model}</bdi>{" "}
                  <span className="whitespace-nowrap text-muted">{plural(jobs, "job")}</span>
                </span>
                <AddPrice model={model} />
              </li>
            ))}
            {!showsAll && unpriced.length > FIRST_MODELS && (
              <li>
                <Button variant="ghost" size="sm" onClick={() => setShowsAll(true)}>
                  Show {unpriced.length - FIRST_MODELS} more
                </Button>
              </li>
            )}
          </ul>
        </Notice>
      )}
      {unmeasured.length > 0 && (
        <p className="wrap-anywhere text-muted text-xs">
          The cost of {unmeasured.map(({ model, jobs }) => `${plural(jobs, "job")} of ${model}`).join(", ")}{" "}
          is unknown. The <TextLink href="/settings/prices">price</TextLink> is per output or second, and
          there is no output or compute time to count.
        </p>
      )}
    </>
  );
}
