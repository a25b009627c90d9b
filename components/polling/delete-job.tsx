"use client";

import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useState } from "react";
import { api, useApiMutation } from "@/components/ui/api";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/dialog";
import { jobPath } from "@/lib/jobs/paths";

/** For an id that was mistyped or forged. Nothing for a job that has an event, which cannot be deleted. */
export function DeleteJob({
  source,
  jobId,
  onDeleted,
}: {
  source: string;
  jobId: string;
  onDeleted?: () => void;
}) {
  const path = jobPath(source, jobId);
  // Under the page's own key, this would put a page that shows "not found" back to loading, again and again.
  const { data: job, error } = useQuery({
    queryKey: ["api", path, "to delete"],
    queryFn: () => api("GET", path),
  });
  const [isAsking, setAsking] = useState(false);
  const client = useQueryClient();
  const remove = useApiMutation("DELETE", path, {
    onSuccess() {
      setAsking(false);
      onDeleted?.();
      // A page that shows the job has to learn that it is gone.
      client.resetQueries({ predicate: ({ queryKey }) => `${queryKey[1]}/`.startsWith(`${path}/`) });
    },
  });
  if (error || job?.events.length !== 0) return null;
  return (
    <>
      <Button size="sm" variant="danger" needs="admin" onClick={() => setAsking(true)}>
        Delete job
      </Button>
      <Confirm
        danger
        open={isAsking}
        onClose={() => setAsking(false)}
        title={`Delete ${jobId}?`}
        confirmLabel="Delete"
        busy={remove.isPending}
        error={remove.error}
        onConfirm={() => remove.mutate()}
      >
        <p>
          Landfall has no event for this job, and stops waiting for one.
          {job.metadata && " Its metadata is deleted too."}
          {job.forwarding &&
            job.forwarding.state !== "delivered" &&
            " Your app will not hear that it was given up."}{" "}
          If a webhook comes after all, the job is back.
        </p>
      </Confirm>
    </>
  );
}
