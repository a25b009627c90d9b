/** What `backup`, `restore` and `check-files` ask of the kept files. */
import type pg from "pg";
import { type Comparison, compareWithStore } from "@/lib/files/compare";
import { requireMarker } from "@/lib/files/marker";
import { KEPT_TOTALS } from "@/lib/files/status";
import type { Store } from "@/lib/files/store";

export const fileCount = (count: number) =>
  `${count.toLocaleString("en-US")} ${count === 1 ? "file" : "files"}`;

function describe({ present, missing, returned }: Comparison, store: string): string {
  const found = `Found ${fileCount(present + returned)} in ${store}.`;
  if (missing === 0) return `${found} None is missing.`;
  return `${found} Missing: ${fileCount(missing)}. Landfall copies them again where the provider's link still works. If you have them, put them back and run: landfall check-files`;
}

/** A backup is also taken before an upgrade, of a database that has no such table. */
export const hasFileTables = async (client: pg.Client) =>
  Boolean((await client.query("SELECT to_regclass('file_totals') AS found")).rows[0].found);

export async function keptFileTotals(client: pg.Client): Promise<{ files: number; bytes: number }> {
  return (await hasFileTables(client)) ? (await client.query(KEPT_TOTALS)).rows[0] : { files: 0, bytes: 0 };
}

/** Makes this the store in use, and compares the files. A store with no marker gets `uid`, or else a new one. */
export async function adoptStore(client: pg.Client, store: Store, uid?: string): Promise<string> {
  await client.query("UPDATE installation SET store_uid = $1", [await requireMarker(store, uid)]);
  return describe(await compareWithStore(client, store), store.name);
}

export const storeUid = async (client: pg.Client): Promise<string | null> =>
  (await client.query("SELECT store_uid FROM installation")).rows[0].store_uid;
