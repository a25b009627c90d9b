import { randomUUID } from "node:crypto";
import { text } from "node:stream/consumers";
import { validate } from "uuid";
import { OWN_FOLDER, type Store } from "./store";

/** A random id in the store, which the database has too. It moves with the files, and tells the store from any other. */
const MARKER = `${OWN_FOLDER}/store-id`;

/** In the database, in place of a store's id, after a restore that could not look for the files. */
export const UNCHECKED = "unchecked";

export async function readMarker(store: Store): Promise<string | null> {
  const marker = await store.read(MARKER);
  const uid = marker && (await text(marker)).trim();
  return validate(uid) ? uid : null;
}

/** Gives the store a marker if it has none, and returns it. */
export async function requireMarker(store: Store, uid: string = randomUUID()): Promise<string> {
  const found = await readMarker(store);
  if (found) return found;
  await store.write(MARKER, [Buffer.from(`${uid}\n`)], "text/plain");
  // A web page in an endpoint's place may answer 200 to everything.
  if ((await readMarker(store)) !== uid)
    throw new Error("A file that was written to it could not be read back.");
  return uid;
}
