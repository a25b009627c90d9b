"use client";

import { ReplaceLinksDialog } from "@/components/files/file-actions";
import { DeleteDialog } from "@/components/polling/delete-job";
import { ViewerNote } from "@/components/redelivery/direction";
import { Redeliver } from "@/components/redelivery/from-provider";
import { ToApp } from "@/components/redelivery/to-app";
import { EraseDialog } from "@/components/retention/erase-job";
import { Dialog } from "@/components/ui/dialog";
import type { Job } from "@/lib/jobs/schemas";
import { OtherDestinations } from "./other-destinations";

export type Action = "redeliver" | "resend" | "replaceLinks" | "erase" | "delete";

interface Props {
  job: Job;
  onClose: () => void;
}

function RedeliverDialog({ job: { source, jobId }, onClose }: Props) {
  return (
    <Dialog open onClose={onClose} title="Redeliver this job">
      <Redeliver source={source} jobId={jobId} />
      <ViewerNote />
    </Dialog>
  );
}

function ResendDialog({ job, onClose }: Props) {
  return (
    <Dialog open onClose={onClose} title="Resend this job">
      <ToApp job={job} />
      {job.outcome !== "pending" && <OtherDestinations job={job} />}
      <ViewerNote />
    </Dialog>
  );
}

export function ActionDialog({ action, ...props }: Props & { action: Action }) {
  if (action === "erase")
    return <EraseDialog source={props.job.source} jobId={props.job.jobId} onClose={props.onClose} />;
  const Chosen = {
    redeliver: RedeliverDialog,
    resend: ResendDialog,
    replaceLinks: ReplaceLinksDialog,
    delete: DeleteDialog,
  }[action];
  return <Chosen {...props} />;
}
