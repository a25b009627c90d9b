import { Check, Minus, X } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import type { Diagnosis } from "@/lib/ingest/diagnosis/schema";

const LOOKS = {
  passed: { tone: "good", icon: Check },
  failed: { tone: "bad", icon: X },
  skipped: { tone: "neutral", icon: Minus },
} as const;

export function Checks({ checks }: { checks: Diagnosis["checks"] }) {
  return (
    <ol aria-label="Checks, in order" className="flex flex-wrap gap-1.5">
      {checks.map(({ name, status }) => (
        <li key={name} className="relative flex">
          <Badge {...LOOKS[status]} title={status === "skipped" ? "Not reached" : undefined}>
            {name}
            <span className="sr-only">: {status}</span>
          </Badge>
        </li>
      ))}
    </ol>
  );
}
