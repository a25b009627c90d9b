import pg from "pg";
import { formatBytes } from "@/lib/common/format-bytes";
import { settings } from "@/lib/common/settings";
import { connectTo } from "@/lib/db/connection";
import { type Comparison, compareWithStore } from "@/lib/files/compare";
import { readMarker, requireMarker, UNCHECKED } from "@/lib/files/marker";
import { openStore } from "@/lib/files/open-store";
import { KEPT_TOTALS, recentChecks } from "@/lib/files/status";
import type { Store } from "@/lib/files/store";
import { storeFailure } from "@/lib/files/watch-store";
import { withExistingData } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";

const counted = (count: number) => `${count.toLocaleString("en-US")} ${count === 1 ? "file" : "files"}`;

function describe({ present, missing, returned }: Comparison, store: string): string {
  const found = `Found ${counted(present + returned)} in ${store}.`;
  if (missing === 0) return `${found} None is missing.`;
  return `${found} Missing: ${counted(missing)}. Landfall copies them again where the provider's link still works. If you have them, put them back and run: landfall check-files`;
}

/** A backup is also taken before an upgrade, of a database that has no such table. */
const hasFiles = async (client: pg.Client) =>
  Boolean((await client.query("SELECT to_regclass('file_totals') AS found")).rows[0].found);

async function keptTotals(client: pg.Client): Promise<{ files: number; bytes: number }> {
  return (await hasFiles(client)) ? (await client.query(KEPT_TOTALS)).rows[0] : { files: 0, bytes: 0 };
}

/** What to tell the user of the files that a backup leaves out, if there are any. */
export async function filesLeftOut(client: pg.Client): Promise<string | undefined> {
  const { files, bytes } = await keptTotals(client);
  if (files === 0) return undefined;
  const { store } = settings();
  const from = !store
    ? "STORE"
    : "folder" in store
      ? `"${store.folder}"`
      : `"REMOTE:${store.bucket}/${store.prefix}"`;
  return `The backup leaves out ${counted(files)} (${formatBytes(bytes)}). To save the files too, run: rclone copy ${from} DESTINATION`;
}

/** Makes this the store in use, and compares the files. A store with no marker gets `uid`, or else a new one. */
async function adopt(client: pg.Client, store: Store, uid?: string): Promise<string> {
  await client.query("UPDATE installation SET store_uid = $1", [await requireMarker(store, uid)]);
  return describe(await compareWithStore(client, store), store.name);
}

const storeUid = async (client: pg.Client): Promise<string | null> =>
  (await client.query("SELECT store_uid FROM installation")).rows[0].store_uid;

/** Part of a restore's transaction, so that no missing file is ever shown as kept. */
export async function checkRestoredFiles(
  client: pg.Client,
  store: Store | null,
): Promise<string | undefined> {
  await client.query("DELETE FROM store_checks");
  if ((await keptTotals(client)).files === 0) return undefined;
  // An empty store gets the old marker, or putting the old store's contents back would stop the copying.
  const uid = await storeUid(client);
  let obstacle = "LANDFALL_FILES is off.";
  try {
    if (store) return await adopt(client, store, uid && uid !== UNCHECKED ? uid : undefined);
  } catch (error) {
    if (!store || error instanceof pg.DatabaseError) throw error;
    // Webhooks must not wait for the store to come back.
    obstacle = storeFailure(store, error);
  }
  await client.query("UPDATE installation SET store_uid = $1", [UNCHECKED]);
  return `The files were not checked. ${obstacle} No file is copied until you mend that and run: landfall check-files`;
}

/** Run with a mistaken setting, the command would take the store away from instances that are using it well. */
async function check(client: pg.Client, store: Store): Promise<string> {
  const blame = (error: unknown) => {
    throw error instanceof pg.DatabaseError ? error : new Error(storeFailure(store, error), { cause: error });
  };
  if (!(await hasFiles(client))) throw new Error("Start this version of Landfall once first.");
  const user = (await recentChecks()).find(({ seesStore }) => seesStore);
  if (user && (await readMarker(store).catch(blame)) !== (await storeUid(client))) {
    throw new Error(
      `${store.name} is not the store that the running instance ${user.instance} uses. Set LANDFALL_FILES as it is set there, or stop that instance first.`,
    );
  }
  return adopt(client, store).catch(blame);
}

export async function checkFiles(): Promise<void> {
  const location = settings().store;
  if (!location) throw new Error("There is no store to check, since LANDFALL_FILES is off.");
  const store = await openStore(location);
  await withExistingData(async ({ url }) => {
    const client = await connectTo(url);
    tell(await withProgress("Checking the files", () => check(client, store)).finally(() => client.end()));
  });
}
