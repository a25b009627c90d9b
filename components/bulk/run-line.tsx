"use client";

import { useQueryClient } from "@tanstack/react-query";
import { Ban, CircleAlert, CircleCheck, LoaderCircle } from "lucide-react";
import { useEffect } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/relative-time";
import type { BulkRunView } from "@/lib/bulk/schemas";

const STATES = {
  running: { text: "running", Icon: LoaderCircle, className: "animate-spin text-accent" },
  done: { text: "done", Icon: CircleCheck, className: "text-good" },
  canceled: { text: "canceled", Icon: Ban, className: "text-muted" },
  failed: { text: "failed", Icon: CircleAlert, className: "text-bad" },
};

export function RunLine({ run }: { run: BulkRunView }) {
  const cancel = useApiMutation("POST", `/bulk/${run.id}/cancel`);
  const client = useQueryClient();
  const isRunning = run.state === "running";
  useEffect(() => {
    if (!isRunning) client.invalidateQueries({ queryKey: ["api"] });
  }, [isRunning, client]);

  const { text, Icon, className } = STATES[run.state];
  const total = Math.max(run.total, run.done);
  const tallies = Object.entries(run.tallies).map(
    ([result, count]) => `${formatCount(count)} ${result.replaceAll("_", " ")}`,
  );
  const problem = run.error ?? cancel.error?.message;
  return (
    <div className="flex min-h-6.5 flex-wrap items-center gap-x-3 gap-y-1">
      <span role="status" className="flex items-center gap-2 font-medium">
        <Icon className={className} /> {run.label}: {text}
      </span>
      {isRunning && (
        <span className="flex items-center gap-2 tabular-nums">
          <progress
            aria-label={run.label}
            value={run.done}
            max={total || 1}
            className="h-1.5 w-28 appearance-none overflow-hidden rounded-full bg-line-strong [&::-moz-progress-bar]:bg-accent [&::-webkit-progress-bar]:bg-line-strong [&::-webkit-progress-value]:bg-accent"
          />
          {formatCount(run.done)} of {formatCount(total)}
        </span>
      )}
      <span className="text-muted tabular-nums">{tallies.join(", ")}</span>
      {run.waitingUntil && (
        <span className="text-muted">
          Goes on <RelativeTime time={run.waitingUntil} />
        </span>
      )}
      {problem && <span className="text-bad">{problem}</span>}
      {isRunning && (
        <Button size="sm" writes busy={cancel.isPending} onClick={() => cancel.mutate()} className="ml-auto">
          Cancel
        </Button>
      )}
    </div>
  );
}
