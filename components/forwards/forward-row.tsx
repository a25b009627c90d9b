"use client";

import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { CopyText } from "@/components/ui/copy";
import { plural } from "@/components/ui/format";
import { ErrorNotice } from "@/components/ui/notice";
import { RelativeTime, useClock } from "@/components/ui/relative-time";
import type { Forward } from "@/lib/forwarding/schemas";
import { answerText } from "./answer";
import { AttemptList } from "./attempt-list";
import { ForwardStateBadge } from "./forward-state-badge";
import { ForwardTypeBadge } from "./forward-type-badge";
import { ReplayCommand } from "./replay-command";
import { ResendButton } from "./resend-button";

export function ForwardProgress({ forward }: { forward: Forward }) {
  const { state, lastAttempt, nextAttemptAt, destination } = forward;
  const isAhead = useClock((now) => Date.parse(nextAttemptAt ?? "") > now + 2_000);
  if (state === "delivered" || state === "dead") {
    if (!lastAttempt) return "The destination was failing for three days";
    return (
      <>
        {answerText(lastAttempt)} · <RelativeTime time={lastAttempt.at} />
      </>
    );
  }
  if (state === "pending" && destination.probing && !destination.paused)
    return "Waits its turn while the destination is failing";
  const next = destination.paused ? "Waits while the destination is paused" : "Due now";
  return (
    <>
      {state === "retrying" && lastAttempt && `${answerText(lastAttempt)} · `}
      {isAhead && nextAttemptAt ? (
        <>
          Next attempt <RelativeTime time={nextAttemptAt} />
        </>
      ) : (
        next
      )}
    </>
  );
}

/** An item of a list. `children` name the forward: by its job, or by its destination. */
export function ForwardRow({ forward, children }: { forward: Forward; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  const path = `/destinations/${forward.destination.id}/forwards/${forward.id}` as const;
  const resend = useApiMutation("POST", `${path}/resend`);
  return (
    <li>
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 px-3 py-1.5">
        <div className="flex min-w-0 flex-1 basis-72 items-center gap-3">
          <div className="flex min-w-24 shrink-0">
            <ForwardStateBadge state={forward.state} attempts={forward.attempts} />
          </div>
          <div className="min-w-0 truncate">{children}</div>
          <ForwardTypeBadge forward={forward} />
        </div>
        <p className="wrap-anywhere min-w-0 text-muted text-xs">
          <ForwardProgress forward={forward} />
        </p>
        <div className="ml-auto flex gap-1">
          <Button size="sm" variant="ghost" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? <ChevronDown /> : <ChevronRight />} {plural(forward.attempts, "attempt")}
          </Button>
          <ResendButton
            size="sm"
            erased={forward.erased}
            busy={resend.isPending}
            onResend={() => resend.mutate()}
          >
            Resend
          </ResendButton>
        </div>
      </div>
      <ErrorNotice error={resend.error} />
      {isOpen && (
        <div className="flex flex-col gap-2 border-t bg-page px-3 py-2">
          <p className="flex min-w-0 items-center gap-2">
            <span className="shrink-0 font-mono text-xs">{forward.type}</span>
            <span className="shrink-0 text-muted text-xs">webhook-id</span>
            <CopyText text={forward.webhookId} className="min-w-0" />
          </p>
          <AttemptList forwardPath={path} erased={forward.erased} />
          {!forward.erased && forward.type !== "job.given_up" && <ReplayCommand forward={forward} />}
        </div>
      )}
    </li>
  );
}
