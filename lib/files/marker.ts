import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { OWN_FOLDER, type Store } from "./store";

/** A random id in the store, which the database has too. It moves with the files, and tells the store from any other. */
const MARKER = `${OWN_FOLDER}/store-id`;

export async function readMarker(store: Store): Promise<string | null> {
  const marker = await store.read(MARKER);
  return marker && (await text(marker)).trim();
}

/** Gives the store a marker if it has none, and returns it. */
export async function requireMarker(store: Store): Promise<string> {
  const found = await readMarker(store);
  if (found) return found;
  const uid = randomUUID();
  await store.write(MARKER, [Buffer.from(`${uid}\n`)], "text/plain");
  return uid;
}
