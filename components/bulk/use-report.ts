import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useState } from "react";
import { useApi } from "@/components/ui/api";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { summarize } from "./results";

const REFRESH_MS = { busy: 1_000, good: false, neutral: 5_000, warn: 5_000, bad: 5_000 } as const;

/** What has come of a run so far. */
export function useReport(run: BulkRunView) {
  const [live, setLive] = useState<number | false>(REFRESH_MS.busy);
  const { data, error } = useApi(`/bulk/${run.id}/report`, { live });
  const counted = data?.results.reduce((sum, { count }) => sum + count, 0) ?? -1;
  // A report from before the last step would pass for the whole.
  const isComplete = counted >= run.done;
  const summary = summarize(run, isComplete ? data?.results : undefined);
  const wanted = REFRESH_MS[isComplete ? summary.look : "busy"];
  if (live !== wanted) setLive(wanted);

  const client = useQueryClient();
  const isRunning = run.state === "running";
  const [isFresh] = useState(isRunning || Date.now() - Date.parse(run.finishedAt ?? "") < 15_000);
  useEffect(() => {
    if (isFresh && !isRunning) client.invalidateQueries({ queryKey: ["api"] });
  }, [isFresh, isRunning, client]);

  return { results: data?.results ?? [], summary, error };
}

export type Report = ReturnType<typeof useReport>;
