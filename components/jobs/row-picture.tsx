import { File, Film, ImageIcon, Music } from "lucide-react";
import { keptKind, keptPath, posterOf } from "@/components/files/kept";
import type { Job } from "@/lib/jobs/schemas";

const ICONS = { image: ImageIcon, video: Film, audio: Music, file: File };

/** Drawn once for the table, whose rows refer to them. */
export const KIND_ICONS = (
  <svg aria-hidden className="absolute size-0">
    <defs>
      {Object.entries(ICONS).map(([kind, Icon]) => (
        <Icon key={kind} id={`kind-${kind}`} size={16} />
      ))}
    </defs>
  </svg>
);

/** The kind of a job's first output, under the thumbnail of Landfall's copy if there is one. */
export function RowPicture({ outputs }: Pick<Job, "outputs">) {
  const [first] = outputs;
  const kept = first && keptPath(first);
  const kind = first && kept ? keptKind(first) : first?.kind;
  const picture = kept && kind === "image" ? `${kept}?thumbnail` : posterOf(outputs);
  return (
    <div className="picture">
      {kind && (
        <svg aria-hidden>
          <use href={`#kind-${kind}`} />
        </svg>
      )}
      {picture && <img src={picture} alt="" loading="lazy" decoding="async" fetchPriority="low" />}
    </div>
  );
}
