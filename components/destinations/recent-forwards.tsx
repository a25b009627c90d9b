"use client";

import { apiPath, useApi } from "@/components/ui/api";
import { plural } from "@/components/ui/format";
import type { ForwardState } from "@/lib/forwarding/words";

const SHOWN = 30;

const COLOURS: Record<ForwardState, string> = {
  delivered: "bg-completed",
  pending: "bg-pending",
  retrying: "bg-warn",
  dead: "bg-failed",
};

/** A bar for each of a destination's latest forwards, the newest at the right. */
export function RecentForwards({ destinationId }: { destinationId: number }) {
  const path = apiPath(`/destinations/${destinationId}/forwards`, { limit: SHOWN });
  const { data: page, error } = useApi(path, { live: 5_000, later: true });
  const states = page?.data.map(({ state }) => state) ?? [];
  const delivered = states.filter((state) => state === "delivered").length;
  const summary =
    states.length > 0 ? `${delivered} of ${plural(states.length, "forward")} delivered` : "None yet";
  return (
    <>
      <div aria-hidden className="flex h-4 w-fit flex-row-reverse gap-0.5">
        {Array.from({ length: SHOWN }, (_, age) => (
          <span key={age} className={`w-1 rounded-full ${states[age] ? COLOURS[states[age]] : "bg-line"}`} />
        ))}
      </div>
      <p className="mt-1 h-4 whitespace-nowrap text-muted text-xs">
        {error ? "Could not load" : page && summary}
      </p>
    </>
  );
}
