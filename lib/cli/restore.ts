import { settings } from "@/lib/common/settings";
import { migrateWorkerSchema } from "@/lib/db/migrate";
import { openBackup } from "@/lib/runtime/backup/format";
import { restoreBackup } from "@/lib/runtime/backup/restore";
import { connectTo, openDatabase } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";
import { writeKeyFile } from "@/lib/runtime/secret-key";
import { copyProgress } from "./copy-progress";

export async function restore(file: string, { force = false, printKey = false }): Promise<void> {
  const backup = await openBackup(file);
  const { secretKey: backupKey, createdAt } = backup.manifest;
  if (printKey) return console.log(backupKey);

  const { secretKey, databaseUrl, dataDir } = settings();
  const keyAdvice = `Set LANDFALL_SECRET_KEY to what \`landfall restore --print-key ${file}\` prints.`;
  if (secretKey && secretKey !== backupKey) throw new Error(`The backup has another key. ${keyAdvice}`);

  const database = await openDatabase();
  try {
    await migrateWorkerSchema(database.url);
    const client = await connectTo(database.url);
    const { onRows, describe } = copyProgress();
    const load = () => restoreBackup(client, backup, { force, onRows });
    await withProgress(`Restoring the backup of ${createdAt}`, load, describe).finally(() => client.end());
    if (!databaseUrl) writeKeyFile(dataDir, backupKey);
  } finally {
    await database.close();
  }
  tell(databaseUrl && !secretKey ? `Restored. ${keyAdvice}` : "Restored.");
}
