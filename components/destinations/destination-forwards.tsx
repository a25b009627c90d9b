"use client";

import Link from "next/link";
import { parseAsStringLiteral, useQueryState } from "nuqs";
import { BulkProgress } from "@/components/bulk/bulk-progress";
import { ForwardRow } from "@/components/forwards/forward-row";
import { apiPath, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Choice, Choices } from "@/components/ui/choices";
import { Section } from "@/components/ui/layout";
import { ListView } from "@/components/ui/list-view";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { EmptyState } from "@/components/ui/states";
import { TextLink } from "@/components/ui/text-link";
import { useList } from "@/components/ui/use-list";
import type { Destination } from "@/lib/forwarding/schemas";
import { FORWARD_STATES } from "@/lib/forwarding/words";
import { jobPath } from "@/lib/jobs/paths";
import { cappedCount } from "./destination-status";

const TABS = [null, "pending", "retrying", "dead", "delivered"] as const;

export function DestinationForwards({ destination: { id, counts, paused } }: { destination: Destination }) {
  const [state, setState] = useQueryState(
    "state",
    parseAsStringLiteral(FORWARD_STATES).withOptions({ history: "push" }),
  );
  const list = useList(apiPath(`/destinations/${id}/forwards`, { state }), {
    keyOf: (row) => row.id,
    rowPath: (row) => apiPath(`${jobPath(row.source, row.jobId)}/forwards`, { limit: 200 }),
  });
  const resendDead = useApiMutation("POST", `/destinations/${id}/resend-dead`);

  const tabs = (
    <Choices label="State" className="flex-wrap">
      {TABS.map((tab) => (
        <Choice key={tab} isChosen={tab === state} className="capitalize" onClick={() => setState(tab)}>
          {tab ?? "all"}
          {tab && tab !== "delivered" && counts[tab] > 0 && (
            <span className="font-normal text-muted tabular-nums">{cappedCount(counts[tab])}</span>
          )}
        </Choice>
      ))}
    </Choices>
  );
  const empty = state ? (
    <EmptyState
      title={`No ${state} forwards`}
      action={<Button onClick={() => setState(null)}>Show all</Button>}
    />
  ) : (
    <EmptyState title="Nothing has been forwarded yet">
      Jobs that finish from now on appear here. For earlier ones, select them in{" "}
      <TextLink href="/jobs">Jobs</TextLink> and choose Resend.
    </EmptyState>
  );

  return (
    <Section title="Forwards" actions={tabs}>
      {counts.dead > 0 && (
        <Notice
          tone="warn"
          title={`${cappedCount(counts.dead)} dead ${counts.dead === 1 ? "forward" : "forwards"}`}
          action={
            <Button size="sm" needs="operate" busy={resendDead.isPending} onClick={() => resendDead.mutate()}>
              Resend all dead
            </Button>
          }
        >
          A forward is dead after three days of failures. A resend keeps its webhook-id, so your app can spot
          a repeat.
          {paused && " It waits until you resume this destination."}
        </Notice>
      )}
      {resendDead.data && <BulkProgress id={resendDead.data.id} />}
      <ErrorNotice error={resendDead.error} />
      <ListView list={list} empty={empty}>
        <ul aria-label="Forwards" className="divide-y">
          {list.rows.map((forward) => (
            <ForwardRow key={forward.id} forward={forward}>
              <Link
                prefetch={false}
                href={jobPath(forward.source, forward.jobId)}
                title={`${forward.source} / ${forward.jobId}`}
                className="quiet-link font-mono text-xs"
              >
                {forward.jobId}
              </Link>
            </ForwardRow>
          ))}
        </ul>
      </ListView>
    </Section>
  );
}
