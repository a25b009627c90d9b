import type { OutputKind } from "@/lib/common/words";

interface MediaProps {
  kind: OutputKind;
  src: string;
  poster?: string;
  onError: () => void;
}

export function Media({ kind, src, poster, onError }: MediaProps) {
  if (kind === "image") {
    return (
      <img
        src={src}
        alt="The job's output"
        referrerPolicy="no-referrer"
        onError={onError}
        className="h-56 w-full bg-subtle object-contain"
      />
    );
  }
  const Player = kind === "video" ? "video" : "audio";
  return (
    <Player
      src={src}
      {...(kind === "video" && { poster })}
      controls
      preload="metadata"
      onError={onError}
      className={kind === "video" ? "h-56 w-full bg-subtle" : "h-14 w-full p-2"}
    />
  );
}
