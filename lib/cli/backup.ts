import { accessSync, constants, statSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { writeBackup } from "@/lib/runtime/backup/write";
import { connectTo, withExistingData } from "@/lib/runtime/database";
import { tell, withProgress } from "@/lib/runtime/progress";
import { copyProgress } from "./copy-progress";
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

export async function backup(given: string | undefined, { force = false }): Promise<void> {
  const file = chooseFile(resolve(given ?? "."), force);
  await withExistingData(async ({ url, secretKey }) => {
    const client = await connectTo(url);
    const { onRows, describe } = copyProgress();
    const write = () => writeBackup(client, { file, secretKey, onRows, signal: stopRequest() });
    await withProgress("Backing up", write, describe).finally(() => client.end());
  });
  tell("Done. The file holds the key to every stored secret: keep it private.");
  console.log(file);
}
