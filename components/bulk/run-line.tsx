"use client";

import { CircleAlert, CircleCheck, Info, LoaderCircle, TriangleAlert } from "lucide-react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { formatCount } from "@/components/ui/format";
import { RelativeTime } from "@/components/ui/relative-time";
import { TextLink } from "@/components/ui/text-link";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { scopeToCancel } from "@/lib/bulk/scope";
import { meaningOf, type Result } from "./results";
import { Troubles } from "./troubles";
import type { Report } from "./use-report";

const LOOKS = {
  busy: { Icon: LoaderCircle, className: "animate-spin text-accent" },
  good: { Icon: CircleCheck, className: "text-good" },
  neutral: { Icon: Info, className: "text-muted" },
  warn: { Icon: TriangleAlert, className: "text-warn" },
  bad: { Icon: CircleAlert, className: "text-bad" },
};

function Count({ result, count }: Result) {
  const { text, href } = meaningOf(result);
  const words = `${formatCount(count)} ${text}`;
  return href ? (
    <TextLink href={href}>{words}</TextLink>
  ) : (
    <span className="text-muted tabular-nums">{words}</span>
  );
}

interface Props {
  run: BulkRunView;
  report: Report;
  /** Given in the bar, where the details start folded. */
  onDismiss?: () => void;
}

export function RunLine({ run, report: { results, summary, error }, onDismiss }: Props) {
  const cancel = useApiMutation("POST", `/bulk/${run.id}/cancel`);
  const isRunning = run.state === "running";
  const { Icon, className } = LOOKS[summary.look];
  const total = Math.max(run.total, run.done);
  const notTried = run.state === "failed" || run.state === "canceled" ? total - run.done : 0;
  const problem = run.error ?? (cancel.error ?? error)?.message;
  return (
    <div>
      <div className="flex min-h-6.5 flex-wrap items-center gap-x-3 gap-y-1">
        <span role="status" className="flex items-center gap-2 font-medium">
          <Icon className={className} /> {run.label}: {summary.text}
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
        {results.map((result) => (
          <Count key={result.result} {...result} />
        ))}
        {notTried > 0 && <span className="text-muted">{formatCount(notTried)} not tried</span>}
        {run.waitingUntil && (
          <span className="text-muted">
            Continues <RelativeTime time={run.waitingUntil} />
          </span>
        )}
        {problem && <span className="wrap-anywhere text-bad">{problem}</span>}
        {isRunning && (
          <Button
            size="sm"
            needs={scopeToCancel(run)}
            busy={cancel.isPending}
            onClick={() => cancel.mutate()}
            className="ml-auto"
          >
            Cancel
          </Button>
        )}
        {!isRunning && onDismiss && (
          <Button size="sm" variant="ghost" onClick={onDismiss} className="ml-auto">
            Hide
          </Button>
        )}
      </div>
      <Troubles results={results} open={!onDismiss} />
    </div>
  );
}
