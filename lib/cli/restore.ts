import { settings } from "@/lib/common/settings";
import { connectTo } from "@/lib/db/connection";
import { canDecrypt } from "@/lib/db/encryption";
import { openStore } from "@/lib/files/open-store";
import { openBackup } from "@/lib/runtime/backup/format";
import { restoreBackup } from "@/lib/runtime/backup/restore";
import { configuredKey, openDatabase } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";
import { writeKeyFile } from "@/lib/runtime/secret-key";
import { checkRestoredFiles } from "./check-files";
import { copyProgress } from "./copy-progress";

const KEPT_KEY_ADVICE = "Set LANDFALL_SECRET_KEY to the value that it had when the backup was made.";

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
    throw new Error(`The backup has another key. ${keyAdvice}`);

  const store = location && (await openStore(location));
  const database = await openDatabase();
  try {
    const client = await connectTo(database.url);
    const { onRows, describe } = copyProgress();
    let files: string | undefined;
    const beforeCommit = async () => {
      onRows("files", 0);
      files = await checkRestoredFiles(client, store);
    };
    const load = () => restoreBackup(client, backup, { force, onRows, beforeCommit });
    await withProgress(`Restoring the backup of ${createdAt}`, load, describe).finally(() => client.end());
    if (files) tell(files);
    if (!databaseUrl && backupKey) writeKeyFile(dataDir, backupKey);
  } finally {
    await database.close();
  }
  tell(databaseUrl && !secretKey ? `Restored. ${keyAdvice}` : "Restored.");
}
