import { Check, Clock, KeyRound } from "lucide-react";
import { Badge } from "@/components/ui/badge";
import type { SourceView } from "@/lib/sources/schemas";

export function SourceStatus({ source }: { source: SourceView }) {
  if (!source.canVerify) {
    return (
      <Badge tone="warn" icon={KeyRound} title="It accepts nothing until it has a secret or an account id.">
        not set up
      </Badge>
    );
  }
  return source.connected ? (
    <Badge tone="good" icon={Check} title="A real delivery has been verified.">
      connected
    </Badge>
  ) : (
    <Badge icon={Clock} title="Only a real delivery can show that the secret is right.">
      waiting for a real delivery
    </Badge>
  );
}
