"use client";

import { Check, Clock, type LucideIcon, Trash2, TriangleAlert } from "lucide-react";
import { Badge, Status, type Tone } from "@/components/ui/badge";
import { formatCount } from "@/components/ui/format";
import { RelativeTime, useClock } from "@/components/ui/relative-time";
import type { FileState } from "@/lib/common/words";
import type { ShownOutput } from "@/lib/files/schemas";
import { useStore } from "./copying-notice";

type File = NonNullable<ShownOutput["file"]>;

type State = FileState | "uncopied";

/** The most worrying first. */
const LOOKS: Record<State, { label: string; tone: Tone; icon?: LucideIcon }> = {
  failed: { label: "lost", tone: "bad", icon: TriangleAlert },
  waiting: { label: "waiting", tone: "info", icon: Clock },
  uncopied: { label: "not copied", tone: "neutral" },
  removed: { label: "removed", tone: "neutral", icon: Trash2 },
  kept: { label: "kept", tone: "good", icon: Check },
};

export const stateOf = ({ file }: ShownOutput): State => file?.state ?? "uncopied";

export const countStates = (outputs: ShownOutput[]) =>
  (Object.keys(LOOKS) as State[])
    .map((state) => ({ state, count: outputs.filter((output) => stateOf(output) === state).length }))
    .filter(({ count }) => count > 0);

export function FileBadge({ state, count }: { state: State; count?: number }) {
  const { label, ...look } = LOOKS[state];
  return <Badge {...look}>{count === undefined ? label : `${formatCount(count)} ${label}`}</Badge>;
}

export function FileStatus({ state }: { state: State }) {
  const { label, ...look } = LOOKS[state];
  return (
    <Status {...look} className="text-xs">
      {label}
    </Status>
  );
}

function Unkept({ file: { state, error, retryAt } }: { file: File }) {
  const pausedBecause = useStore().data?.pausedBecause;
  const isLater = useClock((now) => retryAt !== null && Date.parse(retryAt) > now + 2000);
  const isWaiting = state === "waiting";
  if (isWaiting && pausedBecause) return <p className="text-warn">Copying is paused. {pausedBecause}</p>;
  if (!error) return <p className="text-muted">It is being copied, or is in the queue.</p>;
  return (
    <p className={isWaiting ? "text-warn" : "text-bad"}>
      {error}{" "}
      {pausedBecause ? null : retryAt && isLater ? (
        <>
          {isWaiting ? "Landfall tries again" : "Landfall checks for it again"}{" "}
          <RelativeTime time={retryAt} />.
        </>
      ) : (
        (retryAt || isWaiting) && "Landfall is trying again."
      )}
    </p>
  );
}

/** Why a file is not kept. */
export function FileReason({ file }: { file: ShownOutput["file"] }) {
  if (!file || file.state === "kept") return null;
  if (file.state === "removed")
    return (
      <p className="text-muted">
        Landfall's copy was deleted, since it was older than “Days to keep files” allows.
      </p>
    );
  return <Unkept file={file} />;
}
