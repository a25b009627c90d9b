"use client";

import { useState } from "react";
import { useApi } from "@/components/ui/api";
import { ErrorNotice } from "@/components/ui/notice";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { RunLine } from "./run-line";
import { useShowInline } from "./shown-inline";
import { useReport } from "./use-report";

const REFRESH_MS = 400;

function Line({ run }: { run: BulkRunView }) {
  return <RunLine run={run} report={useReport(run)} />;
}

/** One bulk run's progress, and then its result. */
export function BulkProgress({ id }: { id: string }) {
  const [endedId, setEndedId] = useState<string>();
  const { data: run, error } = useApi(`/bulk/${id}`, { live: endedId !== id && REFRESH_MS });
  if (run && run.state !== "running" && endedId !== id) setEndedId(id);
  useShowInline(id);

  if (!run) return <ErrorNotice error={error} />;
  return (
    <div className="rounded-md border bg-surface px-3 py-2">
      <Line key={run.id} run={run} />
    </div>
  );
}
