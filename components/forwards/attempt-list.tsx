"use client";

import { ChevronDown, ChevronRight } from "lucide-react";
import { useState } from "react";
import { apiPath } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Pager } from "@/components/ui/list-view";
import { useFormatTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { usePaged } from "@/components/ui/use-paged";
import type { Attempt } from "@/lib/forwarding/schemas";
import { answerText, Reply } from "./answer";
import { type ForwardPath, SentRequestView } from "./sent-request";

interface Props {
  forwardPath: ForwardPath;
  erased: boolean;
}

function AttemptItem({ forwardPath, erased, attempt }: Props & { attempt: Attempt }) {
  const [isOpen, setOpen] = useState(false);
  const format = useFormatTime();
  return (
    <li className="px-3 py-2">
      <div className="flex flex-wrap items-center gap-x-3">
        <span className="text-muted tabular-nums">#{attempt.number}</span>
        <span className={attempt.error ? "wrap-anywhere text-bad" : undefined}>{answerText(attempt)}</span>
        {attempt.resend && <Badge>resend</Badge>}
        <span className="ml-auto text-muted text-xs tabular-nums">
          {attempt.durationMs} ms · <time dateTime={attempt.at}>{format(attempt.at, "dateSecond")}</time>
        </span>
      </div>
      <Reply text={attempt.reply} />
      {/* Below the reply, which would otherwise read as what was sent. */}
      <Button
        size="sm"
        variant="ghost"
        className="mt-1 -ml-2"
        aria-expanded={isOpen}
        onClick={() => setOpen(!isOpen)}
      >
        {isOpen ? <ChevronDown /> : <ChevronRight />} What was sent
      </Button>
      {/* The key has it read again when someone else erases the job. */}
      {isOpen && <SentRequestView key={String(erased)} forwardPath={forwardPath} attempt={attempt.number} />}
    </li>
  );
}

export function AttemptList(forward: Props) {
  const { query, newer, older } = usePaged(apiPath(`${forward.forwardPath}/attempts`, { limit: 10 }));
  return (
    <Loaded query={query}>
      {({ data }) => (
        <>
          {data.length === 0 && <p className="text-muted">No attempt has been made, so nothing was sent.</p>}
          <ol aria-label="Attempts" className="divide-y rounded-md border bg-surface empty:hidden">
            {data.map((attempt) => (
              <AttemptItem key={attempt.number} {...forward} attempt={attempt} />
            ))}
          </ol>
          <Pager newer={newer} older={older} />
        </>
      )}
    </Loaded>
  );
}
