"use client";

import { Play } from "lucide-react";
import { useState } from "react";
import type { ShownOutput } from "@/lib/files/schemas";
import { FirstFrame } from "./first-frame";
import { KIND_ICONS, previewOf } from "./kept";

const FILL = "absolute inset-0 size-full object-cover";

/** The first output of a job, from Landfall's copy alone: a page of full-size images would be slow. */
export function TilePicture({ outputs }: { outputs: ShownOutput[] }) {
  const [failedSrc, setFailedSrc] = useState<string>();
  const { kept, kind = "file", picture } = previewOf(outputs);
  const hasPicture = picture !== undefined && picture !== failedSrc;
  const Icon = KIND_ICONS[kind];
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
          {!hasPicture && <FirstFrame src={kept} className={FILL} />}
          <Play className="absolute bottom-2 left-2 size-6 rounded-full bg-[#000a] fill-current p-1.5 text-[#fff]" />
        </>
      )}
    </>
  );
}
