"use client";

import { ChevronDown, ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { CopyText } from "@/components/ui/copy";
import { plural } from "@/components/ui/format";
import { ErrorNotice } from "@/components/ui/notice";
import type { Forward } from "@/lib/forwarding/schemas";
import { AttemptList } from "./attempt-list";
import { ForwardProgress } from "./forward-progress";
import { ForwardStateBadge } from "./forward-state-badge";
import { ForwardTypeBadge } from "./forward-type-badge";
import { ReplayCommand } from "./replay-command";
import { ResendButton } from "./resend-button";

const pathOf = ({ destination, id }: Forward) => `/destinations/${destination.id}/forwards/${id}` as const;

export const useResend = (forward: Forward) => useApiMutation("POST", `${pathOf(forward)}/resend`);

/** Its attempts, what each one sent, and how to replay it. */
export function ForwardDetails({ forward }: { forward: Forward }) {
  return (
    <>
      <p className="flex min-w-0 flex-wrap items-center gap-x-2">
        <span className="font-mono text-xs">{forward.type}</span>
        <span className="text-muted text-xs">webhook-id</span>
        <CopyText text={forward.webhookId} className="min-w-0" />
      </p>
      <AttemptList forwardPath={pathOf(forward)} erased={forward.erased} />
      {!forward.erased && forward.type !== "job.given_up" && <ReplayCommand forward={forward} />}
    </>
  );
}

/** An item of a list. `children` name the forward: by its job, or by its destination. */
export function ForwardRow({ forward, children }: { forward: Forward; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  const resend = useResend(forward);
  return (
    <li className="text-dense">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1 px-3 py-1.5">
        <div className="flex min-w-0 flex-1 basis-72 items-center gap-x-3 gap-y-0.5 max-md:flex-wrap">
          <div className="flex min-w-24 shrink-0 md:min-w-28">
            <ForwardStateBadge state={forward.state} attempts={forward.attempts} />
          </div>
          <div className="wrap-anywhere min-w-0 flex-1 max-md:order-last max-md:basis-full md:truncate">
            {children}
          </div>
          <div className="flex shrink-0 md:w-24">
            <ForwardTypeBadge forward={forward} />
          </div>
        </div>
        <p className="wrap-anywhere min-w-0 text-muted text-xs md:w-64">
          <ForwardProgress forward={forward} />
        </p>
        <div className="ml-auto flex justify-end gap-1 md:min-w-44">
          <Button size="sm" variant="ghost" aria-expanded={isOpen} onClick={() => setOpen(!isOpen)}>
            {isOpen ? <ChevronDown /> : <ChevronRight />} {plural(forward.attempts, "attempt")}
          </Button>
          <ResendButton
            size="sm"
            variant="ghost"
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
          <ForwardDetails forward={forward} />
        </div>
      )}
    </li>
  );
}
