import { hostname } from "node:os";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { settings } from "@/lib/common/settings";
import { singleFlight } from "@/lib/common/single-flight";
import { asSentence, cleanText } from "@/lib/common/text";
import { db, type Queryable } from "@/lib/db/client";
import { complain } from "@/lib/work/complain";
import { readMarker, requireMarker, UNCHECKED } from "./marker";
import { wakeCopiers } from "./queue";
import { lackOfRoom } from "./room";
import { CHECK_EVERY_MS, recentChecks } from "./status";
import { inUse, OWN_FOLDER, type Store } from "./store";

const PROBE = `${OWN_FOLDER}/probe`;
const TROUBLED_CHECK_MS = 2000;

let mustProbe = true;
let latestCheck: Promise<void> | undefined;
const instanceName = () => `${hostname()}:${settings().port}`;

export const storeFailure = (store: Store, error: unknown) =>
  `The store ${store.name} cannot be used: ${asSentence(cleanText(errorMessage(error) || String(error), 300))}`;

interface Finding {
  isSeen: boolean;
  trouble: string | null;
}

const otherUsers = async () =>
  (await recentChecks()).filter(({ instance, seesStore }) => seesStore && instance !== instanceName());

/** A store that holds no file and that nobody else is using can be exchanged without loss. */
const isUnused = async () =>
  (await otherUsers()).length === 0 &&
  !(await db().file.findFirst({ where: { state: "kept" }, select: { id: true } }));

/** Whether this is the store with that id, which was read first. It takes that one's place if nothing is lost by it. */
async function isOurs(store: Store, storeUid: string | null): Promise<boolean> {
  const marker = await readMarker(store);
  if (marker && marker === storeUid) return true;
  if (storeUid && !(await isUnused())) {
    const { storeUid: latest } = await db().installation.findFirstOrThrow();
    return latest !== storeUid && isOurs(store, latest);
  }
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

/**
 * A copy of a store has its marker too, so during a move whoever came later gives way. Two paths may lead to one
 * folder, but a bucket has only one name.
 */
async function rivalOf({ name }: Store) {
  return (await otherUsers()).find(
    ({ instance, store }) =>
      store !== name &&
      [store, name].some((each) => each.startsWith("s3://")) &&
      (!inUse.isSeen || instance < instanceName()),
  );
}

async function whyNotOurs(store: Store): Promise<string | null> {
  const { storeUid } = await db().installation.findFirstOrThrow();
  if (!(await isOurs(store, storeUid))) {
    return storeUid === UNCHECKED
      ? `The files have not been looked for in ${store.name} since the restore. Run: landfall check-files`
      : `${store.name} is not the store that holds Landfall's files. Give every instance the same LANDFALL_FILES, or copy the files there. To go on with this store anyway, run: landfall check-files`;
  }
  const rival = await rivalOf(store);
  return rival
    ? `${store.name} is not the store that ${rival.instance} uses, which is ${rival.store}. Give every instance the same LANDFALL_FILES.`
    : null;
}

async function blame(store: Store, error: unknown, isSeen = false): Promise<Finding> {
  // If it was the database that failed, this throws, and the last finding stands.
  await db().installation.count();
  return { isSeen, trouble: storeFailure(store, error) };
}

/** It also clears what a killed process left of its own probe. That may fail another instance's, which tries again. */
async function probe(store: Store): Promise<void> {
  const write = () => store.write(PROBE, [Buffer.from("\n")], "text/plain");
  await write().catch(write);
  await store.remove(PROBE);
  await store.clearUnfinished(OWN_FOLDER).catch((error) => complain("clearing unfinished files", error));
}

async function examine(store: Store): Promise<Finding> {
  let isSeen = false;
  try {
    const objection = await whyNotOurs(store);
    isSeen = !objection;
    if (objection || settings().role === "web") return { isSeen, trouble: objection };
    const trouble = lackOfRoom(store);
    if (!trouble && mustProbe) {
      await probe(store);
      mustProbe = false;
    }
    return { isSeen, trouble };
  } catch (error) {
    return blame(store, error, isSeen);
  }
}

/** Calls to a folder that hangs would otherwise pile up, and take all of Node's threads. */
const examineAlone = singleFlight(() => examine(inUse.store as Store));

/** A store that hangs is reported before this instance's last finding grows too old to count. */
async function examineInTime(store: Store): Promise<Finding> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<void>((resolve) => {
    timer = setTimeout(resolve, CHECK_EVERY_MS);
  });
  const found = await Promise.race([examineAlone(), late]).finally(() => clearTimeout(timer));
  return found ?? blame(store, "No answer came in time");
}

async function record(client: Queryable, store: Store, found: Finding) {
  await client.$executeRaw`
    WITH forgotten AS (
      DELETE FROM store_checks WHERE checked_at < now() - interval '1 day' AND instance <> ${instanceName()})
    INSERT INTO store_checks (instance, store, is_worker, sees_store, trouble, checked_at)
    VALUES (${instanceName()}, ${store.name}, ${settings().role !== "web"}, ${found.isSeen}, ${found.trouble}, now())
    ON CONFLICT (instance) DO UPDATE SET (store, is_worker, sees_store, trouble, checked_at) =
      (EXCLUDED.store, EXCLUDED.is_worker, EXCLUDED.sees_store, EXCLUDED.trouble, now())`;
}

async function check(): Promise<void> {
  const { store, trouble: before } = inUse;
  if (!store) return;
  const found = await examineInTime(store);
  Object.assign(inUse, found);
  if (found.trouble && !before) log().warn({ cause: found.trouble }, "This instance cannot copy files");
  if (!found.trouble && before) log().info("This instance can copy files again");
  if (!found.trouble) wakeCopiers();
  await record(db(), store, found);
}

/** Looks at this instance's store, and tells the other instances what it found. */
export const checkStore = singleFlight(() => {
  latestCheck = check();
  return latestCheck;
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
    await latestCheck?.catch(() => {});
    await db().storeCheck.deleteMany({ where: { instance: instanceName() } });
  };
}
