import type pg from "pg";
import type { StoreLocation } from "@/lib/common/file-settings";
import { formatBytes } from "@/lib/common/format-bytes";
import { settings } from "@/lib/common/settings";
import { connectTo } from "@/lib/db/connection";
import { type Comparison, compareWithStore } from "@/lib/files/compare";
import { openStore } from "@/lib/files/open-store";
import { KEPT_TOTALS } from "@/lib/files/status";
import { storeFailure } from "@/lib/files/watch-store";
import { withExistingData } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";

const counted = (count: number) => `${count.toLocaleString("en-US")} ${count === 1 ? "file" : "files"}`;

function describe({ present, missing, returned }: Comparison, store: string): string {
  const found = `Found ${counted(present + returned)} in ${store}.`;
  if (missing === 0) return `${found} None is missing.`;
  return `${found} Missing: ${counted(missing)}. Landfall copies them again where the provider's link still works. If you have them, put them back and run: landfall check-files`;
}

async function keptTotals(client: pg.Client): Promise<{ files: number; bytes: number }> {
  // A backup is also taken before an upgrade, of a database that has no such table.
  const { rows } = await client.query("SELECT to_regclass('file_totals') AS found");
  return rows[0].found ? (await client.query(KEPT_TOTALS)).rows[0] : { files: 0, bytes: 0 };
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
      : `REMOTE:${store.bucket}/${store.prefix}`;
  return `The backup leaves out ${counted(files)} (${formatBytes(bytes)}). To save the files too, run: rclone copy ${from} DESTINATION`;
}

async function compare(client: pg.Client, location: StoreLocation): Promise<string> {
  const store = await openStore(location);
  const comparison = await compareWithStore(client, store).catch((error) => {
    throw new Error(storeFailure(store, error), { cause: error });
  });
  return describe(comparison, store.name);
}

/** Part of a restore's transaction, so that no missing file is ever shown as kept. */
export async function checkRestoredFiles(client: pg.Client): Promise<string | undefined> {
  const { store } = settings();
  await client.query("DELETE FROM store_checks");
  if ((await keptTotals(client)).files === 0) return undefined;
  if (store) return compare(client, store);
  await client.query("UPDATE installation SET store_uid = 'unchecked'");
  return "The files were not checked, since LANDFALL_FILES is off. Once it is on, run: landfall check-files";
}

export async function checkFiles(): Promise<void> {
  const { store } = settings();
  if (!store) throw new Error("There is no store to check, since LANDFALL_FILES is off.");
  await withExistingData(async ({ url }) => {
    const client = await connectTo(url);
    tell(await withProgress("Checking the files", () => compare(client, store)).finally(() => client.end()));
  });
}
