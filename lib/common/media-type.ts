/** Types that a browser only plays or shows. SVG is not among them, since it can hold script. */
const PLAIN_MEDIA = /^(image\/(png|jpeg|gif|webp|avif)|(video|audio)\/[\w.-]+)$/;

/** A media type in lower case, without its parameters. */
export function readMediaType(value: unknown): string | undefined {
  if (typeof value !== "string") return undefined;
  return /^\s*([\w.+-]{1,60}\/[\w.+-]{1,100})\s*(;|$)/.exec(value)?.[1]?.toLowerCase();
}

export const isPlainMedia = (type: string | null | undefined): type is string => PLAIN_MEDIA.test(type ?? "");

/** The headers under which bytes from outside are served. All but plain media are downloads, and none can run. */
export function contentHeaders(type: string | null | undefined) {
  return {
    "content-type": isPlainMedia(type) ? type : "application/octet-stream",
    "content-disposition": isPlainMedia(type) ? "inline" : "attachment",
    "x-content-type-options": "nosniff",
    "content-security-policy": "default-src 'none'; media-src 'self'; sandbox allow-same-origin",
  };
}
