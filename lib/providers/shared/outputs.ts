import type { OutputKind } from "@/lib/common/words";
import type { Output } from "../types";
import { fieldsOf } from "./fields";

export const MAX_OUTPUTS = 100;
const MAX_URL_LENGTH = 8192;
const MAX_DEPTH = 8;
const MAX_VALUES_SEARCHED = 5000;

const EXTENSIONS: [OutputKind, RegExp][] = [
  ["image", /\.(png|jpe?g|webp|gif|avif|svg)$/i],
  ["video", /\.(mp4|webm|mov|m4v)$/i],
  ["audio", /\.(mp3|wav|ogg|opus|flac|m4a|aac)$/i],
];

/** Only http and https: anything else could run as script when a page links to it. */
export function readUrl(value: unknown, base?: string): URL | null {
  if (typeof value !== "string" || value.length > MAX_URL_LENGTH || value.trim() === "") return null;
  const url = URL.parse(value, base);
  return url?.protocol === "https:" || url?.protocol === "http:" ? url : null;
}

/** From a media type or a bare word such as `video`. */
function statedKind(hint: unknown): OutputKind | undefined {
  if (typeof hint !== "string") return undefined;
  return /^(image|video|audio)(?:\/|$)/.exec(hint)?.[1] as OutputKind | undefined;
}

export function publicOutput(url: URL, file: unknown): Output {
  const { content_type, type, kind } = fieldsOf(file);
  return {
    url: url.href,
    kind:
      statedKind(content_type) ??
      statedKind(type) ??
      statedKind(kind) ??
      EXTENSIONS.find(([, extension]) => extension.test(url.pathname))?.[0] ??
      "file",
    expiresAt: null,
    needsKey: false,
  };
}

/** The links in a result of any shape, in order. The search is bounded in depth and in work. */
export function findOutputs(result: unknown): Output[] {
  const found = new Map<string, Output>();
  let valuesLeft = MAX_VALUES_SEARCHED;

  function search(value: unknown, parent: unknown, depth: number): void {
    if (typeof value === "string") {
      // Text that merely starts with a link, such as a language model's answer, is not a file.
      const url = /^https?:\/\/\S+$/i.test(value) ? readUrl(value) : null;
      if (url && !found.has(url.href)) found.set(url.href, publicOutput(url, parent));
    } else if (typeof value === "object" && value !== null && depth < MAX_DEPTH) {
      for (const child of Array.isArray(value) ? value : Object.values(value)) {
        if (valuesLeft-- <= 0 || found.size >= MAX_OUTPUTS) return;
        search(child, value, depth + 1);
      }
    }
  }

  search(result, null, 0);
  return [...found.values()];
}
