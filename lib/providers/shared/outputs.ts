import { hash } from "node:crypto";
import { readMediaType } from "@/lib/common/media-type";
import type { OutputKind } from "@/lib/common/words";
import type { ReadOutput } from "../types";
import { type Fields, fieldsOf, readName } from "./fields";

export const MAX_OUTPUTS = 1000;
const MAX_URL_LENGTH = 8192;
const MAX_DEPTH = 8;
const MAX_VALUES_SEARCHED = 20 * MAX_OUTPUTS;
/** With a media type, so that text which merely starts with "data:" is no file. */
const DATA_URI = /^data:([\w.+-]{1,60}\/[\w.+-]{1,100})((?:;[^,]{0,200})?),/i;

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

export function inlineOutput(inline: Buffer, contentType: string): ReadOutput {
  const stated = { contentType, bytes: inline.length, sha256: hash("sha256", inline) };
  return {
    url: null,
    kind: statedKind(contentType) ?? "file",
    expiresAt: null,
    needsKey: false,
    ...stated,
    inline,
  };
}

function readDataUri(value: unknown): ReadOutput | null {
  if (typeof value !== "string") return null;
  const [head, type = "", parameters = ""] = DATA_URI.exec(value) ?? [];
  if (!head) return null;
  // One character for each byte, since an escape stands for a byte that need not be text.
  const text = Buffer.from(value.slice(head.length))
    .toString("latin1")
    .replace(/%[0-9a-f]{2}/gi, (escaped) => String.fromCharCode(Number.parseInt(escaped.slice(1), 16)));
  const isBase64 = /;base64$/i.test(parameters);
  // Text can start with such a URI and go on in words.
  if (isBase64 && /[^\w+/=\r\n-]/.test(text.trim())) return null;
  const bytes = Buffer.from(text, isBase64 ? "base64" : "latin1");
  return bytes.length > 0 ? inlineOutput(bytes, type.toLowerCase()) : null;
}

/** What a copy can be held to. A size of zero is more likely a placeholder. */
function readChecks({ size_bytes, file_size, checksum_sha256 }: Fields) {
  const size = size_bytes ?? file_size;
  const checksum = /^(?:sha256:)?([0-9a-f]{64})$/i.exec(readName(checksum_sha256) ?? "")?.[1];
  return {
    bytes: Number.isSafeInteger(size) && Number(size) > 0 ? Number(size) : undefined,
    sha256: checksum?.toLowerCase(),
  };
}

/** The output at a link or in a `data:` URI. `file` is the object that describes it. */
export function readOutput(link: unknown, file: unknown): ReadOutput | null {
  const inline = readDataUri(link);
  const url = inline ? null : readUrl(link);
  if (!url) return inline;
  const stated = fieldsOf(file);
  const { content_type, type, kind } = stated;
  const contentType = readMediaType(content_type);
  return {
    url: url.href,
    kind:
      statedKind(contentType) ??
      statedKind(type) ??
      statedKind(kind) ??
      EXTENSIONS.find(([, extension]) => extension.test(url.pathname))?.[0] ??
      "file",
    expiresAt: null,
    needsKey: false,
    // An object may hold other links than the one that it describes.
    ...(stated.url === link && { contentType, ...readChecks(stated) }),
  };
}

/** A result that is listed twice is one output. */
export function distinct(outputs: ReadOutput[]): ReadOutput[] {
  const seen = new Set<unknown>();
  return outputs.filter(({ url, sha256 }) => !seen.has(url ?? sha256) && seen.add(url ?? sha256));
}

/** The links in a result of any shape, in order. The search is bounded in depth and in work. */
export function findOutputs(result: unknown): ReadOutput[] {
  const found: ReadOutput[] = [];
  let valuesLeft = MAX_VALUES_SEARCHED;

  function search(value: unknown, parent: unknown, depth: number): void {
    if (typeof value === "string") {
      // Text that merely starts with a link, such as a language model's answer, is not a file.
      if (!/^(data:|https?:\/\/\S+$)/i.test(value)) return;
      const output = readOutput(value, parent);
      if (output) found.push(output);
    } else if (typeof value === "object" && value !== null && depth < MAX_DEPTH) {
      for (const child of Array.isArray(value) ? value : Object.values(value)) {
        if (valuesLeft-- <= 0) return;
        search(child, value, depth + 1);
      }
    }
  }

  search(result, null, 0);
  return distinct(found).slice(0, MAX_OUTPUTS);
}
