import { useEffect, useEffectEvent, useRef, useState } from "react";
import type { OutputKind } from "@/lib/common/words";

const FRAME = "aspect-video @4xl:max-h-96 max-h-64 w-full";

interface MediaProps {
  kind: OutputKind;
  src: string;
  poster?: string;
  onError: () => void;
}

export function Media({ kind, src, poster, onError }: MediaProps) {
  // The provider's link gives way to Landfall's copy, which must not interrupt someone who is watching.
  const [playing, setPlaying] = useState<string>();
  const element = useRef<HTMLImageElement & HTMLVideoElement>(null);
  // What the server drew may have failed before the scripts could listen.
  const noteEarlyFailure = useEffectEvent(() => {
    const { current } = element;
    if (current?.error || (current?.complete && current.naturalWidth === 0)) onError();
  });
  useEffect(() => noteEarlyFailure(), []);

  if (kind === "image") {
    return (
      <div className={`${FRAME} relative overflow-hidden bg-subtle`}>
        {/* The frame's size is fixed so that nothing jumps. This fills what the picture leaves of it. */}
        <img
          src={src}
          alt=""
          referrerPolicy="no-referrer"
          className="absolute size-full scale-125 object-cover opacity-90 blur-2xl"
        />
        <img
          ref={element}
          src={src}
          alt="The job's output"
          referrerPolicy="no-referrer"
          onError={onError}
          className="absolute inset-0 m-auto max-h-full max-w-full bg-subtle shadow-lg"
        />
      </div>
    );
  }
  const Player = kind === "video" ? "video" : "audio";
  return (
    <Player
      ref={element}
      src={playing ?? src}
      {...(kind === "video" && { poster })}
      controls
      preload="metadata"
      onPlay={() => setPlaying(playing ?? src)}
      onEnded={() => setPlaying(undefined)}
      onError={() => (playing && playing !== src ? setPlaying(undefined) : onError())}
      className={kind === "video" ? `${FRAME} bg-[#000]` : "h-14 w-full p-2"}
    />
  );
}
