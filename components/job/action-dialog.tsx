"use client";

import { ReplaceLinksDialog } from "@/components/files/file-actions";
import { DeleteDialog } from "@/components/polling/delete-job";
import { FromProvider } from "@/components/redelivery/directions";
import { ToApp } from "@/components/redelivery/to-app";
import { useRedelivery } from "@/components/redelivery/use-redelivery";
import { EraseDialog } from "@/components/retention/erase-job";
import { Dialog } from "@/components/ui/dialog";
import { useMay } from "@/components/ui/me";
import type { Job } from "@/lib/jobs/schemas";
import { OtherDestinations } from "./other-destinations";

export type Action = "redeliver" | "resend" | "replaceLinks" | "erase" | "delete";

interface Props {
  job: Job;
  onClose: () => void;
}

function ViewerNote() {
  return (
    !useMay("operate") && <p className="text-dense text-muted">Only an operator or an admin can do this.</p>
  );
}

function RedeliverDialog({ job: { source, jobId }, onClose }: Props) {
  const progress = useRedelivery(source, jobId, true);
  return (
    <Dialog open onClose={onClose} title="Redeliver this job">
      <FromProvider source={source} jobId={jobId} progress={progress} />
      <ViewerNote />
    </Dialog>
  );
}

function ResendDialog({ job, onClose }: Props) {
  const finished = job.outcome !== "pending";
  return (
    <Dialog open onClose={onClose} title="Resend this job">
      <ToApp source={job.source} jobId={job.jobId} finished={finished} />
      {finished && <OtherDestinations job={job} />}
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
