import { Send } from "lucide-react";
import { useState } from "react";
import { ForwardProgress } from "@/components/forwards/forward-progress";
import { ForwardStateBadge } from "@/components/forwards/forward-state-badge";
import { Recipients } from "@/components/forwards/recipients";
import { ResendButton } from "@/components/forwards/resend-button";
import { useFilteredState } from "@/components/forwards/use-filtered-state";
import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { ErrorNotice } from "@/components/ui/notice";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { Direction } from "./direction";

/** What has come of the resend at each of these destinations. */
export function ResendResults({
  path,
  destinationIds,
}: {
  path: ReturnType<typeof jobPath>;
  destinationIds: number[];
}) {
  const forwards = useApi(apiPath(`${path}/forwards`, { limit: 200 }), { live: 1_000 }).data?.data ?? [];
  const forwarding = useFilteredState();
  // An update may have been queued since, and is no part of a resend of the outcome.
  const latestFirst = forwards
    .filter(({ type }) => forwarding || type !== "job.updated")
    .toSorted((one, other) => other.queuedAt.localeCompare(one.queuedAt));
  const resent = destinationIds.flatMap(
    (id) => latestFirst.find(({ destination }) => destination.id === id) ?? [],
  );
  return (
    <div role="status" aria-label="Resent" className="flex flex-col gap-1">
      {resent.map((forward) => (
        <p key={forward.id} className="wrap-anywhere flex flex-wrap items-center gap-x-2">
          To {forward.destination.name}{" "}
          <ForwardStateBadge state={forward.state} attempts={forward.attempts} />
          <span className="text-muted text-xs">
            <ForwardProgress forward={forward} />
          </span>
        </p>
      ))}
    </div>
  );
}

export function ToApp({ job: { source, jobId, outcome, test } }: { job: Job }) {
  const finished = outcome !== "pending";
  const path = jobPath(source, jobId);
  const forwarding = useFilteredState();
  const { data: preview, error } = useApi(
    finished || forwarding ? apiPath(`${path}/resend`, { forwarding }) : null,
    { live: true },
  );
  const resend = useApiMutation("POST", `${path}/resend`);
  const [sentTo, setSentTo] = useState<number[]>([]);

  function hint() {
    if (!finished && !forwarding) return "This job has not finished, so there is nothing to send.";
    if (test && !forwarding)
      return "A test job is not forwarded automatically, only to a destination that you choose.";
    if (preview?.jobs === 0)
      return forwarding
        ? `This job has no ${forwarding} forward now.`
        : "No destination's filters match this job.";
    return `Sends ${forwarding ? `only its ${forwarding} forwards` : "the outcome"} to your app again, with the same webhook-id.`;
  }

  return (
    <Direction
      button={
        <ResendButton
          busy={resend.isPending}
          disabled={!preview?.jobs}
          erased={Boolean(preview?.erased)}
          onResend={() => {
            setSentTo(preview?.destinations.map(({ id }) => id) ?? []);
            resend.mutate({ forwarding });
          }}
        >
          {!resend.isPending && <Send />} Resend to your app
        </ResendButton>
      }
      hint={hint()}
    >
      <ErrorNotice error={resend.error ?? error} />
      {resend.isSuccess ? (
        <ResendResults path={path} destinationIds={sentTo} />
      ) : (
        preview && <Recipients preview={preview} />
      )}
    </Direction>
  );
}
