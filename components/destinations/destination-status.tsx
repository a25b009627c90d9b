import { CircleCheck, CircleDashed, CirclePause, CircleX, TriangleAlert } from "lucide-react";
import Link from "next/link";
import { Status } from "@/components/ui/badge";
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

function stateOf({ paused, failingSince, lastDeliveredAt, counts }: Destination) {
  if (paused)
    return {
      tone: "warn",
      icon: CirclePause,
      children: failingSince ? "paused while failing" : "paused",
    } as const;
  if (failingSince) return { tone: "bad", icon: CircleX, children: "failing" } as const;
  if (counts.dead > 0) return { tone: "warn", icon: TriangleAlert, children: "needs a resend" } as const;
  return lastDeliveredAt
    ? ({ tone: "good", icon: CircleCheck, children: "delivering" } as const)
    : ({ tone: "info", icon: CircleDashed, children: "nothing delivered yet" } as const);
}

export function DestinationStatus({ destination }: { destination: Destination }) {
  return <Status {...stateOf(destination)} />;
}

/** Why it fails, and the forwards that have not arrived. Nothing while there are none. */
export function Backlog({
  destination: { id, counts, failingSince, lastError },
}: {
  destination: Destination;
}) {
  const states = (["pending", "retrying", "dead"] as const).filter((state) => counts[state] > 0);
  return (
    <p className="wrap-anywhere text-muted text-xs empty:hidden [&>*+*]:before:whitespace-pre [&>*+*]:before:content-['_·_']">
      {failingSince && lastError && <span>{lastError}</span>}
      {states.map((state) => (
        <span key={state}>
          <Link
            prefetch={false}
            href={`/destinations/${id}?state=${state}`}
            className="quiet-link whitespace-nowrap"
          >
            {cappedCount(counts[state])} {state}
          </Link>
        </span>
      ))}
    </p>
  );
}
