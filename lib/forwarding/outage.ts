import type { Destination } from "@/lib/db/generated/client";

/** When a destination began to fail. Resuming it restarts `failingSince`, but not the outage. */
export function outageStart({ failingSince, firstFailedAt, lastDeliveredAt }: Destination): Date | null {
  const hasAnsweredSince = firstFailedAt && lastDeliveredAt && lastDeliveredAt > firstFailedAt;
  return failingSince && (hasAnsweredSince ? failingSince : (firstFailedAt ?? failingSince));
}
