import { File, Film, ImageIcon, Music } from "lucide-react";
import { isPlainMedia } from "@/lib/common/media-type";
import type { OutputKind } from "@/lib/common/words";
import type { ShownOutput } from "@/lib/files/schemas";

export const KIND_ICONS = { image: ImageIcon, video: Film, audio: Music, file: File };

/** The kept file at the page's own origin, since the public one may be out of this browser's reach. */
export const keptPath = ({ file }: ShownOutput) =>
  file?.state === "kept" ? new URL(file.url).pathname : null;

/** What a kept file really is, whatever the provider called it. */
export const keptKind = ({ contentType }: ShownOutput) =>
  (isPlainMedia(contentType) ? contentType.split("/")[0] : "file") as OutputKind;

/** How a list draws a job: its first output's kind, and a small picture if Landfall's copies have one. */
export function previewOf(outputs: ShownOutput[]) {
  const [first] = outputs;
  const kept = first && keptPath(first);
  const kind = first && kept ? keptKind(first) : first?.kind;
  return { kept, kind, picture: kept && kind === "image" ? `${kept}?thumbnail` : posterOf(outputs) };
}

export function posterOf(outputs: ShownOutput[]): string | undefined {
  // With several videos, nothing says which one a poster belongs to.
  if (outputs.filter(({ role }) => role === "main").length > 1) return undefined;
  const poster = outputs.find(
    (output) => output.role === "side" && keptPath(output) && keptKind(output) === "image",
  );
  return poster && `${keptPath(poster)}?thumbnail`;
}
