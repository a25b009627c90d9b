"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";

interface DeleteProps {
  source: string;
  jobId: string;
  onDeleted?: () => void;
}

export function DeleteDialog({
  job,
  onClose,
  onDeleted,
}: {
  job: Job;
  onClose: () => void;
  onDeleted?: () => void;
}) {
  const path = jobPath(job.source, job.jobId);
  const client = useQueryClient();
  const remove = useApiMutation("DELETE", path, {
    onSuccess() {
      onClose();
      onDeleted?.();
      // A page that shows the job has to learn that it is gone.
      client.resetQueries({ predicate: ({ queryKey }) => `${queryKey[1]}/`.startsWith(`${path}/`) });
    },
  });
  return (
    <Confirm
      danger
      open
      onClose={onClose}
      title={`Delete ${job.jobId}?`}
      confirmLabel="Delete"
      busy={remove.isPending}
      error={remove.error}
      onConfirm={() => remove.mutate()}
    >
      <p>
        Nothing has arrived for this job, and Landfall will stop waiting for it.
        {job.metadata && " Its metadata is deleted too."}
        {job.forwarding &&
          job.forwarding.state !== "delivered" &&
          " Your app will not hear that it was given up."}{" "}
        If a webhook comes after all, the job is back.
      </p>
    </Confirm>
  );
}

/** For an id that was mistyped or forged. Nothing for a job that has an event, which cannot be deleted. */
export function DeleteJob({ source, jobId, onDeleted }: DeleteProps) {
  const path = jobPath(source, jobId);
  // Under the page's own key, this would put a page that shows "not found" back to loading, again and again.
  const { data: job, error } = useQuery({
    queryKey: ["api", path, "to delete"],
    queryFn: () => api("GET", path),
  });
  const [isAsking, setAsking] = useState(false);
  if (error || job?.events.length !== 0) return null;
  return (
    <>
      <Button size="sm" variant="danger" needs="admin" onClick={() => setAsking(true)}>
        Delete job
      </Button>
      {isAsking && <DeleteDialog job={job} onClose={() => setAsking(false)} onDeleted={onDeleted} />}
    </>
  );
}
