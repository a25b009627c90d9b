import { randomUUID } from "node:crypto";
import { type FileHandle, mkdir, open, readdir, rename, rm, stat } from "node:fs/promises";
import { dirname, join } from "node:path";
import { spaceAt } from "@/lib/db/disk";
import { OWN_FOLDER, type Store } from "./store";

const WRITE_BYTES = 2 ** 20;
/** One sync of gigabytes would hold up Postgres's own, on the same disk. */
const SYNC_BYTES = 64 * 2 ** 20;
const READ_BYTES = 128 * 1024;

const unless = (code: string) => (error: NodeJS.ErrnoException) => {
  if (error.code !== code) throw error;
  return null;
};

const folderSyncs = new Map<string, { running: Promise<unknown>; next?: Promise<void> }>();

/** Callers who come during a sync share the next one, since the present one may have missed their change. */
function syncFolder(path: string): Promise<void> {
  const syncs = folderSyncs.get(path) ?? { running: Promise.resolve() };
  folderSyncs.set(path, syncs);
  syncs.next ??= syncs.running.then(() => {
    syncs.next = undefined;
    const running = open(path, "r").then((folder) => folder.sync().finally(() => folder.close()));
    syncs.running = running.catch(() => {});
    return running;
  });
  return syncs.next;
}

/** Makes a folder whose parent exists. */
async function makeFolder(path: string): Promise<void> {
  await mkdir(path).catch(unless("EEXIST"));
  await syncFolder(dirname(path));
}

/** Tries `use`, and again after `prepare` if a folder was missing. */
function inFolder<Result>(use: () => Promise<Result>, prepare: () => Promise<unknown>): Promise<Result> {
  return use().catch(async (error) => {
    unless("ENOENT")(error);
    await prepare();
    return use();
  });
}

/** The next part arrives while the last is written, and the disk is synced alongside both. */
async function writeDurably(file: FileHandle, body: Parameters<Store["write"]>[1]): Promise<void> {
  let [writing, syncing]: Promise<unknown>[] = [];
  let parts: Buffer[] = [];
  let [unwritten, unsynced] = [0, 0];

  async function writeParts(): Promise<void> {
    await writing;
    const expected = unwritten;
    writing = file.writev(parts).then(({ bytesWritten }) => {
      if (bytesWritten < expected) throw new Error("The disk is full.");
    });
    // Its failure is thrown by the next wait for it.
    writing.catch(() => {});
    [parts, unwritten, unsynced] = [[], 0, unsynced + expected];
  }

  for await (const part of body) {
    parts.push(part);
    unwritten += part.length;
    if (unwritten >= WRITE_BYTES) await writeParts();
    if (unsynced < SYNC_BYTES) continue;
    await syncing;
    [syncing, unsynced] = [file.datasync(), 0];
    syncing.catch(() => {});
  }
  await writeParts();
  await Promise.all([writing, syncing]);
  await file.datasync();
}

export function folderStore(root: string): Store {
  const incoming = (folder: string) => join(root, OWN_FOLDER, `incoming-${folder}`);
  const size = async (key: string) => (await stat(join(root, key)).catch(unless("ENOENT")))?.size ?? null;

  /** Only the marker's write makes the store, so that no file goes into the empty place of a volume that is gone. */
  async function makeIncoming(folder: string): Promise<void> {
    if (folder === OWN_FOLDER) {
      await mkdir(root, { recursive: true, mode: 0o700 });
      await makeFolder(join(root, OWN_FOLDER));
    }
    await makeFolder(incoming(folder));
  }

  /** That a folder exists is not enough: whoever has just made it may not have synced it yet. */
  const durableFolders = new Set<string>();
  async function makeDurable(top: string, folder: string): Promise<void> {
    await makeFolder(join(root, top));
    await makeFolder(folder);
    durableFolders.add(folder);
  }

  return {
    name: root,

    async write(key, body) {
      const [top = ""] = key.split("/");
      const [temporary, path] = [join(incoming(top), randomUUID()), join(root, key)];
      const file = await inFolder(
        () => open(temporary, "wx"),
        () => makeIncoming(top),
      );
      try {
        await writeDurably(file, body).finally(() => file.close());
        if (!durableFolders.has(dirname(path))) await makeDurable(top, dirname(path));
        await inFolder(
          () => rename(temporary, path),
          () => makeDurable(top, dirname(path)),
        );
      } catch (error) {
        await rm(temporary, { force: true });
        throw error;
      }
      await syncFolder(dirname(path));
    },

    async read(key, { range, bytes } = {}) {
      if (bytes !== undefined && (await size(key)) !== bytes) return null;
      const file = await open(join(root, key), "r").catch(unless("ENOENT"));
      return file?.createReadStream({ ...range, highWaterMark: READ_BYTES }) ?? null;
    },

    size,

    remove: (key) => rm(join(root, key), { force: true }),

    async clearUnfinished(folder) {
      for (const name of (await readdir(incoming(folder)).catch(unless("ENOENT"))) ?? []) {
        await rm(join(incoming(folder), name), { force: true });
      }
    },

    space: () => spaceAt(root),
  };
}
