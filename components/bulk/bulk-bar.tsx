"use client";

import { useState } from "react";
import { useApi } from "@/components/ui/api";
import { useClock } from "@/components/ui/relative-time";
import type { BulkRunView } from "@/lib/bulk/schemas";
import type { Page } from "@/lib/common/schemas";
import { RunLine } from "./run-line";
import { useShownInline } from "./shown-inline";

const RESULT_SHOWN_MS = 15_000;

/** Bulk work that is running or has just ended, whoever started it. */
export function BulkBar() {
  const [wasBusy, setBusy] = useState(false);
  const runs = useApi<Page<BulkRunView>>("/bulk?limit=20", { live: wasBusy ? 700 : 10_000 }).data?.data ?? [];
  const isBusy = runs.some(({ state }) => state === "running");
  if (isBusy !== wasBusy) setBusy(isBusy);

  const inline = useShownInline();
  const currentIds = useClock((now) =>
    runs
      .filter(({ finishedAt }) => !finishedAt || now - Date.parse(finishedAt) < RESULT_SHOWN_MS)
      .map(({ id }) => id)
      .join(),
  );
  const shown = runs.filter(({ id }) => currentIds.includes(id) && !inline.includes(id));
  if (shown.length === 0) return null;
  return (
    <section aria-label="Bulk work" className="border-t bg-subtle">
      <div className="mx-auto flex max-w-360 flex-col gap-1 px-4 py-1.5 sm:px-6">
        {shown.map((run) => (
          <RunLine key={run.id} run={run} />
        ))}
      </div>
    </section>
  );
}
