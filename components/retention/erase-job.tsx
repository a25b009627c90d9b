"use client";

import { useApi, useApiMutation } from "@/components/ui/api";
import { Confirm } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { jobPath } from "@/lib/jobs/paths";

interface JobProps {
  source: string;
  jobId: string;
}

export function EraseDialog({ source, jobId, onClose }: JobProps & { onClose: () => void }) {
  const erase = useApiMutation("POST", `${jobPath(source, jobId)}/erase`, { onSuccess: onClose });
  return (
    <Confirm
      open
      onClose={onClose}
      title="Erase this job's content?"
      confirmLabel="Erase"
      danger
      onConfirm={erase.mutate}
      busy={erase.isPending}
      error={erase.error}
    >
      <p>
        This deletes its prompt, outputs, files, error, metadata and webhook bodies and headers, along with
        your app's replies and its rejected deliveries. Whatever arrives for it later is erased too. It cannot
        be undone.
      </p>
      <p className="text-muted">
        Its id, outcome, model and cost stay. An undelivered forward keeps what it needs until it is
        delivered. The provider's own files are not touched.
      </p>
    </Confirm>
  );
}

/** For a job whose `erasedAt` is set. */
export function ErasureNotice({ source, jobId }: JobProps) {
  const erasure = useApi(`${jobPath(source, jobId)}/erase`, { live: true }).data;
  if (!erasure?.erasedAt) return null;
  return erasure.state === "waiting" ? (
    <Notice tone="warn" title="Erasing is not finished">
      What an undelivered forward needs is kept until it is delivered or its destination is deleted. Anything
      else goes within seconds, and its files as soon as a worker can reach the store.
    </Notice>
  ) : (
    <Notice tone="neutral">
      This job's content was erased <RelativeTime time={erasure.erasedAt} />.
    </Notice>
  );
}
