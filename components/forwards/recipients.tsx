import { Pause, X } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import { plural } from "@/components/ui/format";
import { TextLink } from "@/components/ui/text-link";
import type { ResendPreview } from "@/lib/forwarding/schemas";

/** Who a resend goes to, and whether it can get there. */
export function Recipients({ preview: { destinations, checked } }: { preview: ResendPreview }) {
  return (
    <ul aria-label="Goes to" className="flex flex-col gap-1 empty:hidden">
      {destinations.map(({ id, name, paused, failing, jobs }) => (
        <li key={id} className="flex flex-wrap items-center gap-x-2">
          <span className="wrap-anywhere">
            {checked > 1 ? `${plural(jobs, "job")} to ` : "To "}
            <TextLink href={`/destinations/${id}`}>{name}</TextLink>
          </span>
          {failing && (
            <Badge tone="bad" icon={X}>
              failing
            </Badge>
          )}
          {paused && (
            <>
              <Badge tone="warn" icon={Pause}>
                paused
              </Badge>
              <span className="text-muted text-xs">Nothing goes until it is resumed.</span>
            </>
          )}
        </li>
      ))}
    </ul>
  );
}
