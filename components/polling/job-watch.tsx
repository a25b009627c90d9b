"use client";

import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { jobPath } from "@/lib/jobs/paths";
import type { PollReply, Watch } from "@/lib/polling/schemas";
import { NoAccessNotice, useSourceApi } from "./use-source-api";

const STATES = {
  pending: { tone: "info", title: "Waiting for its webhook" },
  overdue: { tone: "warn", title: "Its webhook is overdue" },
  given_up: { tone: "bad", title: "Given up: it is no longer polled, but a late webhook still counts" },
  overflow: { tone: "warn", title: "The result was too large for the webhook, and has to be fetched" },
  details: { tone: "neutral", title: "Fetching the details that its webhook leaves out" },
} as const;

function History({ watch, provider }: { watch: Watch; provider: string }) {
  const { state, overdueAt, nextPollAt, lastPollAt, polls, lastStatus, lastError } = watch;
  const isPolledEarly = Boolean(nextPollAt && overdueAt && nextPollAt < overdueAt);
  return (
    <>
      <p>
        {state === "pending" && overdueAt && (
          <>
            It is overdue <RelativeTime time={overdueAt} />
            {nextPollAt && !isPolledEarly && ", and is then polled"}.{" "}
          </>
        )}
        {lastPollAt && (
          <>
            Polled {polls > 1 && `${plural(polls, "time")}, last `}
            <RelativeTime time={lastPollAt} />
            {lastStatus && !lastError && `, when ${provider} said ${lastStatus}`}.{" "}
          </>
        )}
        {(state !== "pending" || isPolledEarly) && nextPollAt && (
          <>
            Next poll: <RelativeTime time={nextPollAt} />.
          </>
        )}
      </p>
      {lastError && <p>{lastError}</p>}
    </>
  );
}

/** What Landfall is doing to learn more of a job; nothing once there is no more to learn. */
export function JobWatch({ source, jobId }: { source: string; jobId: string }) {
  const path = `${jobPath(source, jobId)}/poll`;
  const { data: watch, refetch } = useApi<Watch>(path, { live: true });
  const api = useSourceApi(source);
  const poll = useApiMutation<PollReply>("POST", path);
  const giveUp = useApiMutation<Watch>("DELETE", path, { onSuccess: () => refetch() });
  if (!watch?.state || !api) return null;

  const isAwaited = watch.state === "pending" || watch.state === "overdue";
  const actions = (
    <>
      {api.access === "ready" && (
        <Button size="sm" writes busy={poll.isPending} onClick={() => poll.mutate()}>
          Poll now
        </Button>
      )}
      {isAwaited && (
        <Button size="sm" writes busy={giveUp.isPending} onClick={() => giveUp.mutate()}>
          Give up
        </Button>
      )}
    </>
  );
  const error = poll.error ?? giveUp.error;
  return (
    <div className="flex flex-col gap-2">
      <Notice {...STATES[watch.state]} action={actions}>
        <History watch={watch} provider={api.providerLabel} />
      </Notice>
      {watch.state !== "given_up" && <NoAccessNotice source={source} api={api} to="poll this job" />}
      {error?.message !== watch.lastError && <ErrorNotice error={error} />}
    </div>
  );
}
