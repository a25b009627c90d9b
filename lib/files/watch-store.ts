import { hostname } from "node:os";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { settings } from "@/lib/common/settings";
import { singleFlight } from "@/lib/common/single-flight";
import { cleanText } from "@/lib/common/text";
import { db, type Queryable } from "@/lib/db/client";
import { complain } from "@/lib/work/complain";
import { readMarker, requireMarker } from "./marker";
import { wakeCopiers } from "./queue";
import { lackOfRoom } from "./room";
import { CHECK_EVERY_MS, recentChecks } from "./status";
import { inUse, OWN_FOLDER, type Store } from "./store";

const PROBE = `${OWN_FOLDER}/probe`;
const TROUBLED_CHECK_MS = 2000;

let mustProbe = true;
const instanceName = () => `${hostname()}:${settings().port}`;

export const storeFailure = (store: Store, error: unknown) =>
  `The store ${store.name} cannot be used: ${cleanText(errorMessage(error) || String(error), 300).replace(/\.?$/, ".")}`;

/** A store that holds no file and that nobody else is using can be exchanged without loss. */
async function isUnused(client: Queryable): Promise<boolean> {
  const users = (await recentChecks(client)).filter(
    ({ instance, seesStore }) => seesStore && instance !== instanceName(),
  );
  return (
    users.length === 0 && !(await client.file.findFirst({ where: { state: "kept" }, select: { id: true } }))
  );
}

/** Whether this is the store that the database describes. It becomes that if there is none. */
async function isOurs(store: Store): Promise<boolean> {
  const marker = await readMarker(store);
  const { storeUid } = await db().installation.findFirstOrThrow();
  if (marker && marker === storeUid) return true;
  if (storeUid && !(await isUnused(db()))) return false;
  // The store is waited for under the lock, so that instances which start together agree. If it is slow, Postgres
  // ends the transaction, and the next check finds the marker written.
  return db().$transaction(async (client) => {
    const [locked] = await client.$queryRaw<{ uid: string | null }[]>`
      SELECT store_uid AS uid FROM installation FOR NO KEY UPDATE`;
    if (locked?.uid !== storeUid) return locked?.uid === (await readMarker(store));
    await client.installation.updateMany({ data: { storeUid: await requireMarker(store) } });
    await record(client, store, { isSeen: true, trouble: null });
    return true;
  });
}

async function examine(store: Store): Promise<{ isSeen: boolean; trouble: string | null }> {
  let isSeen = false;
  try {
    isSeen = await isOurs(store);
    if (!isSeen) {
      const trouble = `${store.name} is not the store that holds Landfall's files. Give every instance the same LANDFALL_FILES, or copy the files there. To go on with this store anyway, run: landfall check-files`;
      return { isSeen, trouble };
    }
    if (settings().role === "web") return { isSeen, trouble: null };
    const trouble = lackOfRoom(store);
    if (!trouble && mustProbe) {
      await store.write(PROBE, [Buffer.from("\n")], "text/plain");
      await store.remove(PROBE);
      mustProbe = false;
    }
    return { isSeen, trouble };
  } catch (error) {
    // If it was the database that failed, this throws, and the last finding stands.
    await db().installation.count();
    return { isSeen, trouble: storeFailure(store, error) };
  }
}

async function record(client: Queryable, store: Store, found: Awaited<ReturnType<typeof examine>>) {
  await client.$executeRaw`
    WITH forgotten AS (
      DELETE FROM store_checks WHERE checked_at < now() - interval '1 day' AND instance <> ${instanceName()})
    INSERT INTO store_checks (instance, store, is_worker, sees_store, trouble, checked_at)
    VALUES (${instanceName()}, ${store.name}, ${settings().role !== "web"}, ${found.isSeen}, ${found.trouble}, now())
    ON CONFLICT (instance) DO UPDATE SET (store, is_worker, sees_store, trouble, checked_at) =
      (EXCLUDED.store, EXCLUDED.is_worker, EXCLUDED.sees_store, EXCLUDED.trouble, now())`;
}

/** Looks at this instance's store, and tells the other instances what it found. */
export const checkStore = singleFlight(async () => {
  const { store, trouble: before } = inUse;
  if (!store) return;
  const found = await examine(store);
  Object.assign(inUse, found);
  if (found.trouble && !before) log().warn({ cause: found.trouble }, "This instance cannot copy files");
  if (!found.trouble && before) log().info("This instance can copy files again");
  if (!found.trouble) wakeCopiers();
  await record(db(), store, found);
});

/** After a write has failed. Copying then pauses until a probe can be written. */
export function doubtStore(): Promise<void> {
  mustProbe = true;
  return checkStore();
}

/**
 * Keeps checking the store, and returns the way to stop. It is no work of the engine's, since every instance must
 * look for itself, also one that only serves files.
 */
export function watchStore(store: Store): () => Promise<void> {
  inUse.store = store;
  let checkedAt = Number.NEGATIVE_INFINITY;
  const checkIfDue = () => {
    if (inUse.trouble === null && performance.now() - checkedAt < CHECK_EVERY_MS) return;
    checkedAt = performance.now();
    checkStore().catch((error) => complain("file store", error));
  };
  checkIfDue();
  const timer = setInterval(checkIfDue, TROUBLED_CHECK_MS);
  return async () => {
    clearInterval(timer);
    await db().storeCheck.deleteMany({ where: { instance: instanceName() } });
  };
}
