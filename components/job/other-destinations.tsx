"use client";

import { useState } from "react";
import { ResendButton } from "@/components/forwards/resend-button";
import { ResendResults } from "@/components/redelivery/to-app";
import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { ErrorNotice } from "@/components/ui/notice";
import { jobPath } from "@/lib/jobs/paths";
import type { Job } from "@/lib/jobs/schemas";

/** Offers a finished job to the destinations that have never had it, whatever their filters say. */
export function OtherDestinations({ job }: { job: Job }) {
  const path = jobPath(job.source, job.jobId);
  const forwards = useApi(path).data?.forwards;
  const destinations = useApi(apiPath("/destinations", { limit: 200 })).data?.data ?? [];
  const resend = useApiMutation("POST", `${path}/resend`);
  const [sentTo, setSentTo] = useState<number[]>([]);
  const unsent = destinations.filter(({ id }) =>
    forwards?.every(({ destination, type }) => destination.id !== id || type === "job.given_up"),
  );
  if (unsent.length + sentTo.length === 0) return null;
  return (
    <div className="flex flex-col gap-2 border-t pt-3 text-dense">
      {unsent.length > 0 && <p className="text-muted">These destinations have never received this job:</p>}
      <div className="flex flex-wrap gap-2 empty:hidden">
        {unsent.map(({ id, name }) => (
          <ResendButton
            key={id}
            size="sm"
            className="h-auto! min-h-6.5 max-w-full whitespace-normal! wrap-anywhere"
            erased={job.erasedAt !== null}
            busy={resend.isPending && resend.variables?.destinationId === id}
            onResend={() => {
              setSentTo([...new Set([...sentTo, id])]);
              resend.mutate({ destinationId: id });
            }}
          >
            Resend to {name}
          </ResendButton>
        ))}
      </div>
      <ErrorNotice error={resend.error} />
      {sentTo.length > 0 && <ResendResults path={path} destinationIds={sentTo} />}
    </div>
  );
}
