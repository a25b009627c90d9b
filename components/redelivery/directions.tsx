import { ArrowDownToLine, ArrowUpFromLine } from "lucide-react";
import type { ReactNode } from "react";
import { NoAccessNotice, useSourceApi } from "@/components/polling/use-source-api";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { plural } from "@/components/ui/format";
import { ErrorNotice, Notice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import { RedeliveryNotice } from "./redelivery-state";
import type { RedeliveryProgress } from "./use-redelivery";

export interface JobProps {
  source: string;
  jobId: string;
  /** False for a job with no outcome yet, which has nothing to send to the app. */
  finished?: boolean;
  /** Leaves out the direction to the app, where the job may not exist. */
  providerOnly?: boolean;
}

function Direction({ button, hint, children }: { button: ReactNode; hint: ReactNode; children: ReactNode }) {
  return (
    <div className="flex flex-col gap-2">
      <div className="flex flex-wrap items-center gap-x-3 gap-y-1">
        {button}
        <p className="min-w-0 flex-1 basis-52 text-muted text-xs">{hint}</p>
      </div>
      {children}
    </div>
  );
}

function FromProvider({
  source,
  progress: { request, latest },
}: {
  source: string;
  progress: RedeliveryProgress;
}) {
  const api = useSourceApi(source);
  const provider = api?.providerLabel ?? "the provider";
  const isBlocked = api !== undefined && api.access !== "ready";
  const polls = api?.canRedeliver === false && api.access !== "no_api";
  return (
    <Direction
      button={
        <Button
          writes
          busy={request.isPending}
          disabled={isBlocked}
          onClick={(event) => event.detail < 2 && request.mutate()}
        >
          {!request.isPending && <ArrowDownToLine />} Redeliver from {provider}
        </Button>
      }
      hint={
        polls
          ? `${provider} has no redeliver API, so this polls the job.`
          : "Asks for the job's webhook again."
      }
    >
      <NoAccessNotice source={source} api={api} to={`ask ${provider}`} />
      {!isBlocked && <ErrorNotice error={request.error} />}
      {latest && <RedeliveryNotice redelivery={latest} provider={provider} />}
    </Direction>
  );
}

function ToApp({ source, jobId, finished = true }: JobProps) {
  const resend = useApiMutation<{ queued: number }>("POST", `${jobPath(source, jobId)}/resend`);
  return (
    <Direction
      button={
        <Button
          writes
          busy={resend.isPending}
          disabled={!finished}
          onClick={(event) => event.detail < 2 && resend.mutate()}
        >
          {!resend.isPending && <ArrowUpFromLine />} Redeliver to your app
        </Button>
      }
      hint={
        finished
          ? "Sends the outcome again, under the same webhook-id."
          : "The job has no outcome to send yet."
      }
    >
      {resend.error && (
        <Notice tone="bad">
          {resend.error.message}{" "}
          {resend.error.code === "conflict" && (
            <TextLink className="whitespace-nowrap" href="/destinations">
              See the destinations
            </TextLink>
          )}
        </Notice>
      )}
      {resend.data && <Notice tone="good">On its way to {plural(resend.data.queued, "destination")}.</Notice>}
    </Direction>
  );
}

export function Directions({ progress, ...job }: JobProps & { progress: RedeliveryProgress }) {
  return (
    <div className="flex flex-col gap-3">
      <FromProvider source={job.source} progress={progress} />
      {!job.providerOnly && <ToApp {...job} />}
    </div>
  );
}
