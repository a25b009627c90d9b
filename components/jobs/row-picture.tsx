import { KIND_ICONS, previewOf } from "@/components/files/kept";
import type { Job } from "@/lib/jobs/schemas";

/** Drawn once for the table, whose rows refer to them. */
export const ICON_DEFINITIONS = (
  <svg aria-hidden className="absolute size-0">
    <defs>
      {Object.entries(KIND_ICONS).map(([kind, Icon]) => (
        <Icon key={kind} id={`kind-${kind}`} size={16} />
      ))}
    </defs>
  </svg>
);

/** The kind of a job's first output, under the thumbnail of Landfall's copy if there is one. */
export function RowPicture({ outputs }: Pick<Job, "outputs">) {
  const { kind, picture } = previewOf(outputs);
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
