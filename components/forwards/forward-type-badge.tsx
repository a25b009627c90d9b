import { Ban, PencilLine } from "lucide-react";
import { Badge, OutcomeBadge } from "@/components/ui/badge";
import type { Forward } from "@/lib/forwarding/schemas";

const NOTICES = {
  "job.updated": { icon: PencilLine, children: "updated" },
  "job.given_up": { icon: Ban, tone: "warn", children: "given up" },
} as const;

export function ForwardTypeBadge({ forward: { type, outcome } }: { forward: Forward }) {
  if (type === "job.updated" || type === "job.given_up") return <Badge {...NOTICES[type]} title={type} />;
  return <OutcomeBadge outcome={outcome} />;
}
