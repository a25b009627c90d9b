import { Check, Minus, X } from "lucide-react";
import { Status } from "@/components/ui/badge";
import type { Diagnosis } from "@/lib/ingest/diagnosis/schema";

const LOOKS = {
  passed: { tone: "good", icon: Check },
  failed: { tone: "bad", icon: X },
  skipped: { tone: "neutral", icon: Minus },
} as const;

export function Checks({ checks }: { checks: Diagnosis["checks"] }) {
  return (
    <ol aria-label="Checks, in order" className="flex flex-wrap gap-x-4 gap-y-1 border-t bg-page px-4 py-2.5">
      {checks.map(({ name, status }) => (
        <li key={name} className="relative flex">
          <Status
            {...LOOKS[status]}
            title={status === "skipped" ? "Not reached" : undefined}
            className="font-normal! text-xs!"
          >
            {name}
            <span className="sr-only">: {status}</span>
          </Status>
        </li>
      ))}
    </ol>
  );
}
