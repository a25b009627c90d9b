import { useState } from "react";
import { apiPath, useApi, useApiMutation } from "@/components/ui/api";
import { jobPath } from "@/lib/jobs/paths";

const WHILE_WAITING_MS = 500;

/** Asks the provider, and follows what comes of it. Until then it reads nothing, unless `showsEarlier` is set. */
export function useRedelivery(source: string, jobId: string, showsEarlier: boolean) {
  const path = jobPath(source, jobId);
  const request = useApiMutation("POST", `${path}/redeliver`);
  const [isWaiting, setWaiting] = useState(false);
  const history = useApi(
    showsEarlier || request.data ? apiPath(`${path}/redeliveries`, { limit: 1 }) : null,
    {
      live: isWaiting ? WHILE_WAITING_MS : true,
    },
  );

  const stored = history.data?.data[0];
  const newest = request.data && (stored?.id ?? 0) < request.data.id ? request.data : stored;
  // A request that failed before it was recorded must not be shown as an earlier one's result.
  const isOutdated = request.isPending || (request.error && request.error.message !== newest?.message);
  const latest = isOutdated ? undefined : newest;
  if (isWaiting !== (latest?.state === "requested")) setWaiting(!isWaiting);
  return { request, latest };
}

export type RedeliveryProgress = ReturnType<typeof useRedelivery>;
