import { RotateCw } from "lucide-react";
import type { JobName } from "@/components/jobs/job-key";
import { DeleteJob } from "@/components/polling/delete-job";
import { NoAccessNotice, useSourceApi } from "@/components/polling/use-source-api";
import { Button } from "@/components/ui/button";
import { ErrorNotice } from "@/components/ui/notice";
import { Direction } from "./direction";
import { RedeliveryNotice } from "./redelivery-state";
import { type RedeliveryProgress, useRedelivery } from "./use-redelivery";

/** The button, and what came of the latest request. */
export function FromProvider({ source, jobId, progress }: JobName & { progress: RedeliveryProgress }) {
  const { request, latest } = progress;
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
      hint={hasNoApi ? "Landfall cannot redeliver this job." : hint}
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

/** Works for any id, whether or not Landfall has the job. Give it a key if the job may change. */
export function Redeliver({ source, jobId }: JobName) {
  return <FromProvider source={source} jobId={jobId} progress={useRedelivery(source, jobId, true)} />;
}
