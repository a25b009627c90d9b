import { RotateCw } from "lucide-react";
import { DeleteJob } from "@/components/polling/delete-job";
import { NoAccessNotice, useSourceApi } from "@/components/polling/use-source-api";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { Direction } from "./direction";
import { RedeliveryNotice } from "./redelivery-state";
import { ToApp } from "./to-app";
import type { RedeliveryProgress } from "./use-redelivery";

export interface JobProps {
  source: string;
  jobId: string;
  /** False for a job with no outcome yet, which has nothing to send to the app. */
  finished?: boolean;
  /** Leaves out the direction to the app, where the job may not exist. */
  providerOnly?: boolean;
}

export function FromProvider({
  source,
  jobId,
  progress: { request, latest },
}: {
  source: string;
  jobId: string;
  progress: RedeliveryProgress;
}) {
  const api = useSourceApi(source);
  const hasNoApi = api?.access === "no_api";
  const provider = hasNoApi ? "the sender" : (api?.providerLabel ?? "the provider");
  const isBlocked = api !== undefined && api.access !== "ready";
  const hint =
    api?.canRedeliver === false
      ? `${provider} has no way to redeliver, so Landfall reads the job from its API.`
      : `Asks ${provider} to send this job's webhook to Landfall again.`;
  return (
    <Direction
      button={
        <Button
          needs="operate"
          busy={request.isPending}
          disabled={isBlocked}
          onClick={() => request.mutate()}
        >
          {!request.isPending && <RotateCw />} Redeliver from {provider}
        </Button>
      }
      hint={hasNoApi ? "Only the sender can do this." : hint}
    >
      <NoAccessNotice source={source} api={api} to={`ask ${provider}`} />
      {!isBlocked && !latest && <ErrorNotice error={request.error} />}
      {latest && (
        <RedeliveryNotice
          redelivery={latest}
          provider={provider}
          action={latest.notFound && <DeleteJob source={source} jobId={jobId} onDeleted={request.reset} />}
        />
      )}
    </Direction>
  );
}

export function Directions({ progress, ...job }: JobProps & { progress: RedeliveryProgress }) {
  return (
    <div className="flex flex-col gap-4">
      <FromProvider source={job.source} jobId={job.jobId} progress={progress} />
      {!job.providerOnly && <hr />}
      {!job.providerOnly && <ToApp {...job} finished={job.finished ?? true} />}
    </div>
  );
}
