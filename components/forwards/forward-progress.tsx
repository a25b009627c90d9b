"use client";

import { RelativeTime, useClock } from "@/components/ui/relative-time";
import type { Forward } from "@/lib/forwarding/schemas";
import { answerText } from "./answer";

export function ForwardProgress({ forward }: { forward: Forward }) {
  const { state, lastAttempt, nextAttemptAt, destination } = forward;
  const isAhead = useClock((now) => Date.parse(nextAttemptAt ?? "") > now + 2_000);
  if (state === "delivered" || state === "dead") {
    if (!lastAttempt) return "Never sent: the destination failed for three days";
    return (
      <>
        {answerText(lastAttempt)} · <RelativeTime time={lastAttempt.at} />
      </>
    );
  }
  if (state === "pending" && destination.probing && !destination.paused)
    return "Waits while the destination is failing";
  const next = destination.paused ? "Waits while the destination is paused" : "Next attempt due now";
  return (
    <>
      {state === "retrying" && lastAttempt && `${answerText(lastAttempt)} · `}
      {isAhead && nextAttemptAt ? (
        <>
          Next attempt <RelativeTime time={nextAttemptAt} />
        </>
      ) : (
        next
      )}
    </>
  );
}
