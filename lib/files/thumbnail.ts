import { buffer } from "node:stream/consumers";
import pLimit from "p-limit";
import { db } from "@/lib/db/client";
import { thumbnailKey } from "./link";
import { lackOfRoom } from "./room";
import type { Store } from "./store";

export const THUMBNAIL_TYPE = "image/webp";
const SIDE = 512;
const MAX_IMAGE_BYTES = 64 * 2 ** 20;
const MAX_PIXELS = 100e6;
/** The content decides which decoder runs, whatever type it claims, so only these may. */
const DECODERS = ["Jpeg", "Png", "Webp", "Nsgif", "Heif"].map((format) => `VipsForeignLoad${format}Buffer`);

/** An image is held whole while it is shrunk. */
const inTurn = pLimit(2);

async function loadSharp() {
  const { default: sharp } = await import("sharp");
  sharp.cache(false);
  sharp.block({ operation: ["VipsForeignLoad"] });
  sharp.unblock({ operation: DECODERS });
  return sharp;
}
let loaded: ReturnType<typeof loadSharp> | undefined;

async function shrink(store: Store, key: string, bytes: number): Promise<Buffer | "missing" | null> {
  loaded ??= loadSharp();
  const sharp = await loaded;
  const image = await store.read(key, { bytes });
  if (!image) return "missing";
  return sharp(await buffer(image), { limitInputPixels: MAX_PIXELS, autoOrient: true })
    .resize(SIDE, SIDE, { fit: "inside", withoutEnlargement: true })
    .webp({ effort: 2 })
    .toBuffer()
    .catch(() => null);
}

/** A kept image's thumbnail, made when it is first asked for. Null if the image cannot be decoded. */
export async function thumbnailOf(
  store: Store,
  { id, key, bytes }: { id: string; key: string; bytes: number },
) {
  const stored = await store.read(thumbnailKey(key));
  if (stored) return buffer(stored);
  const made = bytes === 0 || bytes > MAX_IMAGE_BYTES ? null : await inTurn(() => shrink(store, key, bytes));
  if (!made || made === "missing" || lackOfRoom(store)) return made;
  // A store that cannot be written still has thumbnails, made for each request.
  await store.write(thumbnailKey(key), [made], THUMBNAIL_TYPE).catch(() => {});
  // The file may have been removed meanwhile.
  if ((await db().file.count({ where: { id, state: "kept" } })) === 0) await store.remove(thumbnailKey(key));
  return made;
}
