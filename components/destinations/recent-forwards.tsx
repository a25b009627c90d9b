import { plural } from "@/components/ui/format";
import { type ForwardState, LATEST_STATES } from "@/lib/forwarding/words";

const COLOURS: Record<ForwardState, string> = {
  delivered: "bg-completed",
  pending: "bg-pending",
  retrying: "bg-warn",
  dead: "bg-failed",
};

/** A bar for each of a destination's latest forwards, the newest at the right. */
export function RecentForwards({ states }: { states: ForwardState[] }) {
  const delivered = states.filter((state) => state === "delivered").length;
  const summary =
    states.length > 0 ? `${delivered} of ${plural(states.length, "forward")} delivered` : "None yet";
  return (
    <>
      <div aria-hidden className="flex h-4 w-fit flex-row-reverse gap-0.5">
        {Array.from({ length: LATEST_STATES }, (_, age) => (
          <span key={age} className={`w-1 rounded-full ${states[age] ? COLOURS[states[age]] : "bg-line"}`} />
        ))}
      </div>
      <p className="mt-1 whitespace-nowrap text-muted text-xs">{summary}</p>
    </>
  );
}
