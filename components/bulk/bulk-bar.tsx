"use client";

import { useState } from "react";
import { apiPath, useApi } from "@/components/ui/api";
import { useClock } from "@/components/ui/relative-time";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { RunLine } from "./run-line";
import { useShownInline } from "./shown-inline";
import { useReport } from "./use-report";

const SUCCESS_SHOWN_MS = 15_000;
const TROUBLE_SHOWN_MS = 3_600_000;

const endedBefore = ({ finishedAt }: BulkRunView, time: number) =>
  finishedAt !== null && Date.parse(finishedAt) < time;

function Line({ run, onDismiss }: { run: BulkRunView; onDismiss: () => void }) {
  const report = useReport(run);
  const isOld = useClock((now) => endedBefore(run, now - SUCCESS_SHOWN_MS));
  if (isOld && ["good", "neutral"].includes(report.summary.look)) return null;
  return <RunLine run={run} report={report} onDismiss={onDismiss} />;
}

const HIDDEN_KEY = "landfall.hidden-runs";

/** Bulk work that is running, has just ended or did not all succeed, whoever started it. */
export function BulkBar() {
  const [wasBusy, setBusy] = useState(false);
  // Not on the server, which does not know which runs this tab has hidden.
  const runs =
    useApi(apiPath("/bulk", { limit: 20 }), { live: wasBusy ? 700 : 10_000, later: true }).data?.data ?? [];
  const isBusy = runs.some(({ state }) => state === "running");
  if (isBusy !== wasBusy) setBusy(isBusy);

  const [hidden, setHidden] = useState(() =>
    typeof window === "undefined" ? "" : (sessionStorage.getItem(HIDDEN_KEY) ?? ""),
  );
  function hide(id: string) {
    sessionStorage.setItem(HIDDEN_KEY, `${hidden} ${id}`);
    setHidden(`${hidden} ${id}`);
  }

  const inline = useShownInline();
  const currentIds = useClock((now) =>
    runs.flatMap((run) => (endedBefore(run, now - TROUBLE_SHOWN_MS) ? [] : run.id)).join(),
  );
  const shown = runs.filter(
    ({ id }) => currentIds.includes(id) && !inline.includes(id) && !hidden.includes(id),
  );
  if (shown.length === 0) return null;
  return (
    <section aria-label="Bulk work" className="border-t bg-subtle not-has-[[role=status]]:hidden">
      <div className="mx-auto flex max-h-[40vh] max-w-360 flex-col gap-1 overflow-y-auto px-4 py-1.5 sm:px-6">
        {shown.map((run) => (
          <Line key={run.id} run={run} onDismiss={() => hide(run.id)} />
        ))}
      </div>
    </section>
  );
}
