import { spawn } from "node:child_process";
import { once } from "node:events";
import { appendFileSync, mkdtempSync, rmdirSync, rmSync, statfsSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { MiB } from "../support/memory";

/**
 * A file system in memory that only this test can reach, and that ends with it. It is mounted in a namespace of
 * its own, which Linux lets any user make.
 */
export async function smallDisk(bytes: number) {
  const mountPoint = mkdtempSync(join(tmpdir(), "landfall-disk-"));
  // Root needs no user namespace, and in one could not give files to the Postgres user.
  const namespaces = process.getuid?.() === 0 ? ["--mount"] : ["--mount", "--map-root-user"];
  const script = `mount -t tmpfs -o size=${bytes} tmpfs "$0" && echo mounted && read _`;
  const holder = spawn("unshare", [...namespaces, "sh", "-c", script, mountPoint], {
    stdio: ["pipe", "pipe", "inherit"],
  });
  const ended = once(holder, "exit");
  onTestFinished(async () => {
    holder.kill();
    await ended;
    rmdirSync(mountPoint);
  });
  const [first] = await Promise.race([once(holder.stdout, "data"), ended]);
  if (!String(first).startsWith("mounted"))
    throw new Error("This test needs `unshare` to be allowed a mount namespace.");

  const path = `/proc/${holder.pid}/root${mountPoint}`;
  const filler = join(path, "filler");
  return {
    path,
    /** Fills it until only this much is free. */
    leave(freeBytes: number) {
      const chunk = Buffer.alloc(8 * MiB);
      for (;;) {
        const { bavail, blocks, bsize } = statfsSync(path);
        if (blocks * bsize !== bytes) throw new Error("This is not the file system that the test made.");
        const excess = bavail * bsize - freeBytes;
        if (excess <= 0) return;
        try {
          appendFileSync(filler, chunk.subarray(0, excess));
        } catch (error) {
          if ((error as NodeJS.ErrnoException).code !== "ENOSPC") throw error;
        }
      }
    },
    clear: () => rmSync(filler),
  };
}
