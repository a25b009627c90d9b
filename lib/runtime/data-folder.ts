import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, symlinkSync } from "node:fs";
import { connect, createServer } from "node:net";
import { join } from "node:path";

/** A socket's whole path must fit in 103 bytes, and ours add up to 23. */
const LONGEST_SOCKET_FOLDER = 78;

export class FolderInUseError extends Error {}

/** A path to `folder` under which sockets can be named: itself, or a link that lasts as long as this process. */
export function socketPathTo(folder: string): string {
  // Postgres's own clients read a comma as a list of hosts.
  if (Buffer.byteLength(folder) <= LONGEST_SOCKET_FOLDER && !folder.includes(",")) return folder;
  const holder = mkdtempSync("/tmp/landfall-link-");
  process.once("exit", () => rmSync(holder, { recursive: true, force: true }));
  symlinkSync(folder, join(holder, "data"));
  return join(holder, "data");
}

async function isListening(path: string): Promise<boolean> {
  const socket = connect(path);
  try {
    await once(socket, "connect");
    return true;
  } catch {
    return false;
  } finally {
    socket.destroy();
  }
}

/**
 * Takes the folder for this process, and returns the way to give it up. The lock is a listening socket: unlike a
 * file with a process id, it dies with its owner, and means the same in every container that mounts the folder.
 */
export async function lockDataFolder(dataDir: string): Promise<() => void> {
  const server = createServer((socket) => socket.destroy()).unref();
  const path = join(socketPathTo(dataDir), "lock");
  const listen = () => once(server.listen(path), "listening");
  try {
    mkdirSync(dataDir, { recursive: true, mode: 0o700 });
    await listen().catch(async (error: NodeJS.ErrnoException) => {
      if (error.code !== "EADDRINUSE" || (await isListening(path))) throw error;
      rmSync(path, { force: true });
      await listen();
    });
  } catch (cause) {
    const { code, message } = cause as NodeJS.ErrnoException;
    if (code === "EADDRINUSE") {
      throw new FolderInUseError(
        `The data folder ${dataDir} is in use by another Landfall: stop that one, or set LANDFALL_DATA_DIR.`,
      );
    }
    throw new Error(`Cannot use ${dataDir} as the data folder (LANDFALL_DATA_DIR): ${message}`, { cause });
  }
  return () => void server.close();
}
