import { Check, Clock, RotateCw, X } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { plural } from "@/components/ui/format";
import type { ForwardState } from "@/lib/forwarding/words";

const LOOKS = {
  pending: { tone: "info", icon: Clock },
  retrying: { tone: "warn", icon: RotateCw },
  delivered: { tone: "good", icon: Check },
  dead: { tone: "bad", icon: X },
} as const;

export function ForwardStateBadge({ state, attempts }: { state: ForwardState; attempts: number }) {
  return (
    <Badge {...LOOKS[state]} title={plural(attempts, "attempt")}>
      {state}
      {attempts > 1 && <span className="font-normal tabular-nums">×{attempts}</span>}
    </Badge>
  );
}
