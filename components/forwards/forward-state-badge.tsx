import { CircleCheck, CircleX, Clock, RotateCw } from "lucide-react";
import { Status } from "@/components/ui/badge";
import { plural } from "@/components/ui/format";
import type { ForwardState } from "@/lib/forwarding/words";

const LOOKS = {
  pending: { tone: "info", icon: Clock },
  retrying: { tone: "warn", icon: RotateCw },
  delivered: { tone: "good", icon: CircleCheck },
  dead: { tone: "bad", icon: CircleX },
} as const;

export function ForwardStateBadge({ state, attempts }: { state: ForwardState; attempts: number }) {
  return (
    <Status {...LOOKS[state]} title={plural(attempts, "attempt")}>
      {state}
      {attempts > 1 && <span className="font-normal tabular-nums">×{attempts}</span>}
    </Status>
  );
}
