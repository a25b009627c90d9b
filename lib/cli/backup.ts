import { accessSync, constants, mkdirSync, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import type pg from "pg";
import { formatBytes } from "@/lib/common/format-bytes";
import { settings } from "@/lib/common/settings";
import { withClient } from "@/lib/db/connection";
import { writeBackup } from "@/lib/runtime/backup/write";
import { withExistingData } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";
import { copyProgress } from "./copy-progress";
import { fileCount, keptFileTotals } from "./kept-files";
import { stopRequest } from "./stop-request";

function chooseFile(given: string, force: boolean): string {
  const existing = statSync(given, { throwIfNoEntry: false });
  if (existing?.isDirectory()) {
    return chooseFile(
      join(given, `landfall-${new Date().toISOString().replace(/[-:]|\.\d+/g, "")}.backup`),
      force,
    );
  }
  if (existing && !existing.isFile()) throw new Error(`${given} is not a regular file.`);
  if (existing && !force) throw new Error(`${given} exists. Add --force to replace it.`);
  try {
    accessSync(dirname(given), constants.W_OK);
  } catch {
    throw new Error(`The folder ${dirname(given)} does not exist, or cannot be written to.`);
  }
  return given;
}

function makeFolder(folder: string): void {
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
  } catch (cause) {
    throw new Error(`Cannot make the folder ${folder}: ${(cause as Error).message}`, { cause });
  }
}

/** What to tell the user of the files that a backup leaves out, if there are any. */
async function filesLeftOut(client: pg.Client): Promise<string | undefined> {
  const { files, bytes } = await keptFileTotals(client);
  if (files === 0) return undefined;
  const { store } = settings();
  const from = !store
    ? "STORE"
    : "folder" in store
      ? `"${store.folder}"`
      : `"REMOTE:${store.bucket}/${store.prefix}"`;
  return `The backup leaves out ${fileCount(files)} (${formatBytes(bytes)}). To save the files too, run: rclone copy ${from} DESTINATION`;
}

export async function backup(given: string | undefined, { force = false }): Promise<void> {
  if (given && /\/\.?$/.test(given)) makeFolder(resolve(given));
  const file = chooseFile(resolve(given ?? "."), force);
  const userKeepsKey = Boolean(settings().secretKey);
  await withExistingData(async ({ url, secretKey: key }) => {
    const secretKey = userKeepsKey ? undefined : key;
    const { onRows, describe } = copyProgress();
    await withClient(url, async (client) => {
      const write = () => writeBackup(client, { file, secretKey, onRows, signal: stopRequest() });
      await withProgress("Backing up", write, describe);
      const leftOut = await filesLeftOut(client);
      if (leftOut) tell(leftOut);
    });
  });
  tell(
    userKeepsKey
      ? "Done. LANDFALL_SECRET_KEY is not in the file, and a restore needs it: keep it safe."
      : "Done. The file holds the key to every stored secret: keep it private.",
  );
  console.log(file);
}
