"use client";

import { apiPath } from "@/components/ui/api";
import { Badge } from "@/components/ui/badge";
import { Pager } from "@/components/ui/list-view";
import { RelativeTime } from "@/components/ui/relative-time";
import { Loaded } from "@/components/ui/states";
import { usePaged } from "@/components/ui/use-paged";
import { answerText, Reply } from "./answer";

export function AttemptList({ forwardPath }: { forwardPath: `/destinations/${number}/forwards/${string}` }) {
  const { query, newer, older } = usePaged(apiPath(`${forwardPath}/attempts`, { limit: 10 }));
  return (
    <Loaded query={query}>
      {({ data }) => (
        <>
          {data.length === 0 && <p className="text-muted">No attempt has been made yet.</p>}
          <ol aria-label="Attempts" className="flex flex-col gap-1.5 empty:hidden">
            {data.map((attempt) => (
              <li key={attempt.number} className="rounded-md border bg-surface px-3 py-2">
                <div className="flex flex-wrap items-center gap-x-3">
                  <span className="text-muted tabular-nums">#{attempt.number}</span>
                  <span className={attempt.error ? "text-bad" : "text-good"}>{answerText(attempt)}</span>
                  {attempt.resend && <Badge>resend</Badge>}
                  <span className="ml-auto text-muted text-xs">
                    {attempt.durationMs} ms · <RelativeTime time={attempt.at} />
                  </span>
                </div>
                <Reply text={attempt.reply} />
              </li>
            ))}
          </ol>
          <Pager newer={newer} older={older} />
        </>
      )}
    </Loaded>
  );
}
