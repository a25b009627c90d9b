"use client";

import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { RelativeTime, useClock } from "@/components/ui/relative-time";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import type { SourceApi, Watch } from "@/lib/polling/schemas";
import { sourcePath } from "@/lib/sources/paths";
import { problemTitle } from "./api-problems";
import { NoAccessNotice, useSourceApi } from "./use-source-api";

const STATES = {
  pending: { tone: "info", title: "Waiting for its webhook" },
  overdue: { tone: "warn", title: "Its webhook is overdue" },
  given_up: { tone: "bad", title: "Landfall has given up polling. A late webhook still counts" },
  overflow: { tone: "warn", title: "The result was too large for the webhook, and has to be fetched" },
  details: { tone: "neutral", title: "Landfall has yet to fetch the details that the webhook left out" },
} as const;

/** A job's own time for its poll holds only while the source's calls get through. */
function NextPoll({ at, source, api }: { at: string; source: string; api: SourceApi }) {
  const isAhead = useClock((now) => Date.parse(at) > now + 2_000);
  const problem = api.problems.find(({ calls, ongoing }) => calls === "reads" && ongoing);
  if (problem && (!isAhead || (problem.pausedUntil ?? "") > at)) {
    return (
      <>
        Polls are held up:{" "}
        <TextLink href={sourcePath(source, "api")}>{problemTitle(problem, api.providerLabel)}</TextLink>.
      </>
    );
  }
  if (!isAhead) return "A poll is due.";
  return (
    <>
      Next poll <RelativeTime time={at} />.
    </>
  );
}

function History({ watch, source, api }: { watch: Watch; source: string; api: SourceApi }) {
  const { state, overdueAt, nextPollAt, lastPollAt, polls, lastStatus, lastError } = watch;
  const isPolledEarly = Boolean(nextPollAt && overdueAt && nextPollAt < overdueAt);
  return (
    <>
      <p>
        {state === "pending" && overdueAt && (
          <>
            It becomes overdue <RelativeTime time={overdueAt} />
            {nextPollAt && !isPolledEarly && ", and is then polled"}.{" "}
          </>
        )}
        {lastPollAt && (
          <>
            Polled {polls > 1 && `${plural(polls, "time")}, last `}
            <RelativeTime time={lastPollAt} />
            {lastStatus && !lastError && `, when ${api.providerLabel} said ${lastStatus}`}.{" "}
          </>
        )}
        {(state !== "pending" || isPolledEarly) && nextPollAt && (
          <NextPoll at={nextPollAt} source={source} api={api} />
        )}
      </p>
      {lastError && <p>{lastError}</p>}
    </>
  );
}

/** What Landfall is doing to learn more of a job; nothing once there is no more to learn. */
export function JobWatch({ source, jobId }: { source: string; jobId: string }) {
  const path = `${jobPath(source, jobId)}/poll` as const;
  const { data: watch, refetch } = useApi(path, { live: true });
  const api = useSourceApi(source, { live: Boolean(watch?.state) });
  const poll = useApiMutation("POST", path);
  const giveUp = useApiMutation("DELETE", path, { onSuccess: () => refetch() });
  if (!watch?.state || !api) return null;

  const isAwaited = watch.state === "pending" || watch.state === "overdue";
  const actions = (
    <>
      {api.access === "ready" && (
        <Button size="sm" needs="operate" busy={poll.isPending} onClick={() => poll.mutate()}>
          Poll now
        </Button>
      )}
      {isAwaited && (
        <Button size="sm" needs="operate" busy={giveUp.isPending} onClick={() => giveUp.mutate()}>
          Give up
        </Button>
      )}
    </>
  );
  const error = poll.error ?? giveUp.error;
  return (
    <div className="flex flex-col gap-2">
      <Notice {...STATES[watch.state]} action={actions}>
        <History watch={watch} source={source} api={api} />
      </Notice>
      {watch.state !== "given_up" && <NoAccessNotice source={source} api={api} to="poll this job" />}
      {error?.message !== watch.lastError && <ErrorNotice error={error} />}
    </div>
  );
}
