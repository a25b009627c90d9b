"use client";

import type { ReactNode } from "react";
import { useSources } from "@/components/sources/use-sources";
import { useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm, Dialog, DialogActions } from "@/components/ui/dialog";
import { ErrorNotice } from "@/components/ui/notice";
import { TextLink } from "@/components/ui/text-link";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";
import { sourcePath } from "@/lib/sources/paths";
import { useStore } from "./copying-notice";

function hindranceOf({ test, outcome, source }: Job, store: string | null, copyFiles: boolean): ReactNode {
  if (store === null) return "Copying is off, since LANDFALL_FILES is off.";
  if (test) return "A test job's files are not copied.";
  if (!copyFiles) {
    return (
      <>
        The source <TextLink href={sourcePath(source, "settings")}>{source}</TextLink> is set not to copy
        files.
      </>
    );
  }
  return outcome === "pending" && "Its files are copied once the job has finished.";
}

export const lacksFiles = ({ outputs, erasedAt }: Job) =>
  !erasedAt && outputs.some(({ file }) => !file || file.state === "failed" || file.retryAt);

/** For a job that `lacksFiles`: why, and what can be done. */
export function CopyFiles({ job }: { job: Job }) {
  const store = useStore().data?.store;
  const source = useSources().data?.data.find(({ slug }) => slug === job.source);
  const copy = useApiMutation("POST", `${jobPath(job.source, job.jobId)}/files/copy`);
  const isUncopied = job.outputs.some(({ file }) => !file);
  if (store === undefined || !source) return null;
  const hindrance = hindranceOf(job, store, source.copyFiles);
  if (hindrance) return <p className="text-muted text-xs">{hindrance}</p>;
  return (
    <>
      <Button size="sm" needs="operate" busy={copy.isPending} onClick={() => copy.mutate()}>
        {isUncopied ? "Copy files" : "Try again now"}
      </Button>
      <ErrorNotice error={copy.error} />
    </>
  );
}

export const hasLinks = ({ outputs }: Job) =>
  outputs.some(({ file }) => file?.state === "kept" || file?.state === "waiting");

export function ReplaceLinksDialog({ job, onClose }: { job: Job; onClose: () => void }) {
  const replace = useApiMutation("POST", `${jobPath(job.source, job.jobId)}/files/replace-links`);
  if (replace.isSuccess) {
    return (
      <Dialog open onClose={onClose} title="The links were replaced">
        <p>
          The old links have stopped working. Destinations that receive job.updated get the new links in a few
          seconds. Resend the job to give them to any other destination.
        </p>
        <DialogActions>
          <Button onClick={onClose}>Done</Button>
        </DialogActions>
      </Dialog>
    );
  }
  return (
    <Confirm
      open
      onClose={onClose}
      title="Replace the links to this job's files?"
      confirmLabel="Replace"
      danger
      onConfirm={replace.mutate}
      busy={replace.isPending}
      error={replace.error}
    >
      <p>Do this if a link has leaked. The old links stop working at once, also in your app.</p>
      <p className="text-muted">The files stay. The provider's own links are not touched.</p>
    </Confirm>
  );
}
