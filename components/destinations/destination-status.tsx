import { Check, Clock, Pause, X } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import type { Destination } from "@/lib/forwarding/schemas";
import { MAX_COUNT, OUTCOME_TYPES } from "@/lib/forwarding/words";

export const cappedCount = (count: number) =>
  count >= MAX_COUNT ? `${formatCount(MAX_COUNT)}+` : formatCount(count);

export function filterText({ outcomes, sources, events }: Destination): string {
  const all = OUTCOME_TYPES.every((type) => events.includes(type))
    ? "Every outcome"
    : `Only ${events.join(", ")}`;
  return `${outcomes.length > 0 ? `Only ${outcomes.join(", ")} jobs` : all} from ${sources.join(", ") || "every source"}`;
}

export function DestinationStatus({ destination }: { destination: Destination }) {
  if (destination.paused)
    return (
      <Badge tone="warn" icon={Pause}>
        {destination.failingSince ? "paused while failing" : "paused"}
      </Badge>
    );
  if (destination.failingSince)
    return (
      <Badge tone="bad" icon={X}>
        failing
      </Badge>
    );
  if (destination.lastDeliveredAt)
    return (
      <Badge tone="good" icon={Check}>
        answering
      </Badge>
    );
  return <Badge icon={Clock}>nothing delivered yet</Badge>;
}
