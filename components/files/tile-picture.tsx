"use client";

import { File, Film, ImageIcon, Music, Play } from "lucide-react";
import { useEffect, useRef, useState } from "react";
import type { ShownOutput } from "@/lib/files/schemas";
import { keptKind, keptPath, posterOf } from "./kept";

const ICONS = { image: ImageIcon, video: Film, audio: Music, file: File };
const FILL = "absolute inset-0 size-full object-cover";

/** A decoder costs far more than a picture, so a video has one only while it is near the screen. */
function FirstFrame({ src }: { src: string }) {
  const ref = useRef<HTMLDivElement>(null);
  const [isNear, setNear] = useState(false);
  useEffect(() => {
    const observer = new IntersectionObserver((entries) => setNear(entries.at(-1)?.isIntersecting ?? false), {
      rootMargin: "300px",
    });
    if (ref.current) observer.observe(ref.current);
    return () => observer.disconnect();
  }, []);
  // Safari draws no frame until it is given a time.
  return (
    <div ref={ref} className={FILL}>
      {isNear && (
        <video src={`${src}#t=0.001`} preload="metadata" muted playsInline tabIndex={-1} className={FILL} />
      )}
    </div>
  );
}

/** The first output of a job, from Landfall's copy alone: a page of full-size images would be slow. */
export function TilePicture({ outputs: [first, ...others] }: { outputs: [ShownOutput, ...ShownOutput[]] }) {
  const [failedSrc, setFailedSrc] = useState<string>();
  const kept = keptPath(first);
  const kind = kept ? keptKind(first) : first.kind;
  const picture = kept && kind === "image" ? `${kept}?thumbnail` : posterOf([first, ...others]);
  const hasPicture = picture !== undefined && picture !== failedSrc;
  const Icon = ICONS[kind];
  return (
    <>
      <Icon className="size-7 text-muted" strokeWidth={1.25} aria-label={kind} role="img" />
      {hasPicture && (
        <img
          src={picture}
          alt=""
          loading="lazy"
          decoding="async"
          onError={() => setFailedSrc(picture)}
          className={FILL}
        />
      )}
      {kept && kind === "video" && (
        <>
          {!hasPicture && <FirstFrame src={kept} />}
          <Play className="absolute bottom-2 left-2 size-6 rounded-full bg-[#000a] fill-current p-1.5 text-[#fff]" />
        </>
      )}
    </>
  );
}
