import pg from "pg";
import { settings } from "@/lib/common/settings";
import { withClient } from "@/lib/db/connection";
import { canDecrypt } from "@/lib/db/encryption";
import { UNCHECKED } from "@/lib/files/marker";
import { openStore } from "@/lib/files/open-store";
import type { Store } from "@/lib/files/store";
import { storeFailure } from "@/lib/files/watch-store";
import { openBackup } from "@/lib/runtime/backup/format";
import { restoreBackup } from "@/lib/runtime/backup/restore";
import { configuredKey, openDatabase } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";
import { writeKeyFile } from "@/lib/runtime/secret-key";
import { copyProgress } from "./copy-progress";
import { adoptStore, keptFileTotals, storeUid } from "./kept-files";

const KEPT_KEY_ADVICE = "Set LANDFALL_SECRET_KEY to the value that it had when the backup was made.";

/** Part of a restore's transaction, so that no missing file is ever shown as kept. */
async function checkRestoredFiles(client: pg.Client, store: Store | null): Promise<string | undefined> {
  await client.query("DELETE FROM store_checks");
  if ((await keptFileTotals(client)).files === 0) return undefined;
  // An empty store gets the old marker, or putting the old store's contents back would stop the copying.
  const uid = await storeUid(client);
  let obstacle = "LANDFALL_FILES is off.";
  try {
    if (store) return await adoptStore(client, store, uid && uid !== UNCHECKED ? uid : undefined);
  } catch (error) {
    if (!store || error instanceof pg.DatabaseError) throw error;
    // Webhooks must not wait for the store to come back.
    obstacle = storeFailure(store, error);
  }
  await client.query("UPDATE installation SET store_uid = $1", [UNCHECKED]);
  return `The files were not checked. ${obstacle} No file is copied until you fix that and run: landfall check-files`;
}

export async function restore(file: string, { force = false, printKey = false }): Promise<void> {
  const backup = await openBackup(file);
  const { secretKey: backupKey, keyCheck = "", createdAt } = backup.manifest;
  if (printKey && !backupKey) throw new Error(`The backup does not hold its key. ${KEPT_KEY_ADVICE}`);
  if (printKey) return console.log(backupKey);

  const { secretKey, databaseUrl, dataDir, store: location } = settings();
  const keyAdvice = backupKey
    ? `Set LANDFALL_SECRET_KEY to what \`landfall restore --print-key ${file}\` prints.`
    : KEPT_KEY_ADVICE;
  const key = secretKey ?? backupKey ?? configuredKey();
  if (!key) throw new Error(`The backup does not hold its key. ${keyAdvice}`);
  if (key !== backupKey && !canDecrypt(keyCheck, key))
    throw new Error(`The backup was made with a different key. ${keyAdvice}`);

  const store = location && (await openStore(location));
  const database = await openDatabase();
  try {
    const { onRows, describe } = copyProgress();
    let files: string | undefined;
    await withClient(database.url, (client) => {
      const beforeCommit = async () => {
        onRows("files", 0);
        files = await checkRestoredFiles(client, store);
      };
      const load = () => restoreBackup(client, backup, { force, onRows, beforeCommit });
      return withProgress(`Restoring the backup of ${createdAt}`, load, describe);
    });
    if (files) tell(files);
    if (!databaseUrl && backupKey) writeKeyFile(dataDir, backupKey);
  } finally {
    await database.close();
  }
  tell(databaseUrl && !secretKey ? `Restored. ${keyAdvice}` : "Restored.");
}
