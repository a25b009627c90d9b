"use client";

import pLimit from "p-limit";
import { useEffect, useRef } from "react";

const WIDEST = 512;
const GIVE_UP_MS = 15_000;

/** Players are slow to make, and each takes one of the browser's six connections to Landfall. */
const inTurn = pLimit(3);

/** Resolves with whether it drew. The player is let go either way. */
async function draw(src: string, canvas: HTMLCanvasElement): Promise<boolean> {
  const video = Object.assign(document.createElement("video"), { muted: true, preload: "metadata", src });
  const hasFrame = await new Promise<boolean>((resolve) => {
    // With only the metadata loaded, it takes a seek to decode a frame.
    video.onloadedmetadata = () => (video.currentTime = 0.001);
    video.onseeked = () => resolve(video.videoWidth > 0);
    video.onerror = () => resolve(false);
    setTimeout(resolve, GIVE_UP_MS, false);
  });
  if (hasFrame) {
    canvas.width = Math.min(WIDEST, video.videoWidth);
    canvas.height = (canvas.width * video.videoHeight) / video.videoWidth;
    canvas.getContext("2d")?.drawImage(video, 0, 0, canvas.width, canvas.height);
  }
  video.removeAttribute("src");
  video.load();
  return hasFrame;
}

/** A video's first frame, drawn once, when it comes near the screen. Until then it is transparent. */
export function FirstFrame({ src, className }: { src: string; className: string }) {
  const ref = useRef<HTMLCanvasElement>(null);
  useEffect(() => {
    const canvas = ref.current;
    if (!canvas) return;
    let isNear = false;
    let isTaken = false;
    async function drawIfWanted(onto: HTMLCanvasElement) {
      if (!isNear || isTaken) return;
      isTaken = true;
      isTaken = await draw(src, onto);
    }
    const observer = new IntersectionObserver(
      (entries) => {
        isNear = entries.at(-1)?.isIntersecting ?? false;
        if (isNear) inTurn(drawIfWanted, canvas);
      },
      { rootMargin: "300px" },
    );
    observer.observe(canvas);
    return () => {
      isNear = false;
      observer.disconnect();
    };
  }, [src]);
  return <canvas ref={ref} className={className} />;
}
