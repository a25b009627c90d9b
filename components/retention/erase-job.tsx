"use client";

import { Eraser } from "lucide-react";
import { useState } from "react";
import { useApi, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { Notice } from "@/components/ui/notice";
import { RelativeTime } from "@/components/ui/relative-time";
import { jobPath } from "@/lib/jobs/paths";

interface JobProps {
  source: string;
  jobId: string;
}

export function EraseButton({ source, jobId }: JobProps) {
  const [isOpen, setOpen] = useState(false);
  const erase = useApiMutation("POST", `${jobPath(source, jobId)}/erase`, {
    onSuccess: () => setOpen(false),
  });
  return (
    <>
      <Button variant="ghost" size="sm" needs="admin" onClick={() => setOpen(true)}>
        <Eraser /> Erase content
      </Button>
      <Confirm
        open={isOpen}
        onClose={() => setOpen(false)}
        title="Erase this job's content?"
        confirmLabel="Erase"
        danger
        onConfirm={erase.mutate}
        busy={erase.isPending}
        error={erase.error}
      >
        <p>
          Its prompt, bodies, headers, outputs, files, error and metadata go for good, with your app's replies
          and its rejected deliveries. So does whatever arrives for it later. Its id, outcome, model and cost
          stay.
        </p>
        <p className="text-muted">
          What an undelivered forward needs is kept until that is delivered. The provider's own files are not
          touched.
        </p>
      </Confirm>
    </>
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
