import { createHash } from "node:crypto";
import mime from "mime";
import { formatBytes } from "@/lib/common/format-bytes";
import { contentHeaders, isPlainMedia } from "@/lib/common/media-type";
import { settings } from "@/lib/common/settings";
import { lackOfRoom } from "@/lib/files/room";
import type { Store } from "@/lib/files/store";
import type { Download } from "./download";
import type { DueFile } from "./due";
import { CopyFailure } from "./policy";

const ROOM_CHECK_BYTES = 4 * 2 ** 20;
/** A download that takes longer than this and is slower than that would hold its place for good. */
const PATIENCE_MS = 15 * 60_000;
const SLOWEST_BYTES_PER_MS = 20;

export interface Kept {
  sha256: string;
  bytes: number;
  contentType: string | null;
}

export class TooLarge extends CopyFailure {}

export function requireWithinLimit(bytes: number | undefined): void {
  const { maxFileBytes } = settings();
  if (bytes === undefined || bytes <= maxFileBytes) return;
  throw new TooLarge(
    "refused",
    `It is larger than the limit of ${formatBytes(maxFileBytes)}, which LANDFALL_FILES_MAX_SIZE sets.`,
  );
}

function requireRoom(store: Store, comingBytes: number): void {
  const lack = lackOfRoom(store, comingBytes);
  if (lack) throw new CopyFailure("postponed", `There is no room for it. ${lack}`);
}

function requireStatedSize({ output }: DueFile, bytes: number | undefined): void {
  if (bytes === undefined || (output.bytes ?? bytes) === bytes) return;
  throw new CopyFailure(
    "dead_link",
    `Its length is ${bytes} bytes, but the provider stated ${output.bytes}.`,
  );
}

function requireSameBytes(file: DueFile, { sha256, bytes }: Omit<Kept, "contentType">): void {
  requireStatedSize(file, bytes);
  if ((file.output.sha256 ?? sha256) !== sha256)
    throw new CopyFailure("dead_link", "Its SHA-256 checksum is not the one that the provider stated.");
  if ((file.sha256 ?? sha256) !== sha256)
    throw new CopyFailure("dead_link", "The link now leads to a different file.");
}

/** Hosts and providers often call a video mere bytes, or text. What could run in a browser is never renamed as media. */
function typeOf({ key, output, contentType }: DueFile, served?: string): string | null {
  const claims = [served, output.contentType, mime.getType(key)];
  const isTelling = (type?: string | null) => type && !type.endsWith("/octet-stream");
  const likeliest =
    claims.find((type) => isPlainMedia(type) || /html|xml/.test(type ?? "")) ?? claims.find(isTelling);
  return contentType ?? likeliest ?? served ?? null;
}

/** With nothing stated to hold it to, a host's error page or empty reply would pass for the result. */
function requireMedia({ output: { kind, bytes, sha256 } }: DueFile, kept: Kept): void {
  if (kind === "file" || bytes !== undefined || sha256 !== undefined) return;
  if (kept.bytes === 0)
    throw new CopyFailure("dead_link", `The link gave an empty file in place of the ${kind}.`);
  if (kept.contentType === "text/html")
    throw new CopyFailure("dead_link", `The link gave a web page in place of the ${kind}.`);
}

/** Streams into the store. The checks end the stream, so that a file that fails one never gets its key. */
export async function keep(
  store: Store,
  file: DueFile,
  download: Download,
  lost: AbortSignal,
): Promise<Kept> {
  const kept = { sha256: "", bytes: 0, contentType: typeOf(file, download.contentType) };
  const expected = download.bytes ?? file.output.bytes;
  const startedAt = performance.now();

  async function* checked() {
    const hash = createHash("sha256");
    let nextRoomCheck = ROOM_CHECK_BYTES;
    try {
      for await (const part of download.body) {
        kept.bytes += part.length;
        requireWithinLimit(kept.bytes);
        if (kept.bytes >= nextRoomCheck) {
          nextRoomCheck += ROOM_CHECK_BYTES;
          requireRoom(store, Math.max((expected ?? 0) - kept.bytes, 0));
        }
        if (performance.now() - startedAt > PATIENCE_MS + kept.bytes / SLOWEST_BYTES_PER_MS)
          throw new CopyFailure("passing", "The download was too slow.");
        hash.update(part);
        yield part as Buffer;
      }
      lost.throwIfAborted();
    } catch (error) {
      if (error instanceof CopyFailure) throw error;
      throw new CopyFailure("passing", `The download broke off after ${formatBytes(kept.bytes)}.`);
    }
    kept.sha256 = hash.digest("hex");
    requireSameBytes(file, kept);
    requireMedia(file, kept);
  }

  try {
    requireWithinLimit(expected);
    requireStatedSize(file, download.bytes);
    requireRoom(store, expected ?? 0);
    await store.write(file.key, checked(), contentHeaders(kept.contentType)["content-type"]);
    return kept;
  } finally {
    download.body.destroy();
  }
}

/** The file, if the store has it already: a process was killed before it could say so, or it has been put back. */
export async function findInStore(store: Store, file: DueFile): Promise<Kept | null> {
  const body = await store.read(file.key);
  if (!body) return null;
  const hash = createHash("sha256");
  let bytes = 0;
  for await (const part of body) {
    hash.update(part);
    bytes += part.length;
  }
  const sha256 = hash.digest("hex");
  const isRight =
    (file.sha256 ?? file.output.sha256 ?? sha256) === sha256 && (file.output.bytes ?? bytes) === bytes;
  return isRight ? { sha256, bytes, contentType: typeOf(file) } : null;
}
