"use client";

import { Check, Clock, type LucideIcon, Trash2, TriangleAlert } from "lucide-react";
import { useApi } from "@/components/ui/api";
import { Badge, type Tone } from "@/components/ui/badge";
import { RelativeTime, useClock } from "@/components/ui/relative-time";
import type { FileState } from "@/lib/common/words";
import type { ShownOutput } from "@/lib/files/schemas";

type File = NonNullable<ShownOutput["file"]>;

const LOOKS: Record<FileState, { label: string; tone: Tone; icon: LucideIcon }> = {
  kept: { label: "kept", tone: "good", icon: Check },
  waiting: { label: "waiting", tone: "info", icon: Clock },
  failed: { label: "lost", tone: "bad", icon: TriangleAlert },
  removed: { label: "removed", tone: "neutral", icon: Trash2 },
};

export function FileBadge({ file }: { file: ShownOutput["file"] }) {
  if (!file) return <Badge>not copied</Badge>;
  const { label, ...look } = LOOKS[file.state];
  return <Badge {...look}>{label}</Badge>;
}

function Unkept({ file: { state, error, retryAt } }: { file: File }) {
  const pausedBecause = useApi("/file-store", { live: true }).data?.pausedBecause;
  const isLater = useClock((now) => retryAt !== null && Date.parse(retryAt) > now + 2000);
  if (state === "waiting" && pausedBecause)
    return <p className="text-warn">Copying is paused. {pausedBecause}</p>;
  if (!error) return <p className="text-muted">Landfall is copying it, or will as soon as its turn comes.</p>;
  return (
    <p className={state === "failed" ? "text-bad" : "text-warn"}>
      {error}{" "}
      {retryAt && isLater && (
        <>
          Landfall tries again <RelativeTime time={retryAt} />.
        </>
      )}
      {!isLater && (retryAt || state === "waiting") && !pausedBecause && "Landfall is trying again."}
    </p>
  );
}

/** Why a file is not kept. */
export function FileReason({ file }: { file: ShownOutput["file"] }) {
  if (!file || file.state === "kept") return null;
  if (file.state === "removed")
    return <p className="text-muted">Landfall's copy was removed by the age for files.</p>;
  return <Unkept file={file} />;
}
