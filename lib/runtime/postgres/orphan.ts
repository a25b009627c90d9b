import { type ChildProcess, spawn, spawnSync } from "node:child_process";
import { existsSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

/** Shuts `postgres` down if this process is killed outright: the watcher's input closes when we die. */
export function stopWithThisProcess(postgres: ChildProcess): void {
  const watcher = spawn("/bin/sh", ["-c", 'read _; kill -INT "$0"', String(postgres.pid)], {
    stdio: ["pipe", "ignore", "ignore"],
    detached: true,
  });
  postgres.once("exit", () => watcher.kill("SIGKILL"));
}

/** After a reboot, the id in a pid file may belong to anything, even to another cluster's Postgres. */
function isServing(pid: number, clusterDir: string): boolean {
  if (!(pid > 0)) return false;
  if (process.platform !== "linux") {
    return String(spawnSync("ps", ["-p", String(pid), "-o", "command="]).stdout).includes(`-D ${clusterDir}`);
  }
  try {
    return readFileSync(`/proc/${pid}/cmdline`, "utf8").includes(clusterName(clusterDir));
  } catch {
    return false;
  }
}

/** Shown in the process list, and different for each cluster on the machine. */
export function clusterName(clusterDir: string): string {
  const { dev, ino } = statSync(clusterDir);
  return `landfall-${dev}-${ino}-db`;
}

/** Clears away the Postgres of a Landfall that was killed. The caller holds the data folder's lock. */
export async function stopOrphan(clusterDir: string): Promise<void> {
  const pidFile = join(clusterDir, "postmaster.pid");
  let pid = Number.NaN;
  try {
    pid = Number.parseInt(readFileSync(pidFile, "utf8"), 10);
    if (isServing(pid, clusterDir)) process.kill(pid, "SIGINT");
  } catch (error) {
    // It may finish stopping at any moment.
    if (!["ENOENT", "ESRCH"].includes((error as NodeJS.ErrnoException).code ?? "")) throw error;
  }
  while (isServing(pid, clusterDir)) await sleep(25);
  rmSync(join(clusterDir, "..", ".s.PGSQL.5432.lock"), { force: true });
  if (!existsSync(pidFile)) return;
  // Postgres would take a reused id for a live server. The rest of the file stays: by it, Postgres
  // refuses to start while a process of the old server still has the shared memory.
  const unusedId = "2147483647";
  writeFileSync(pidFile, readFileSync(pidFile, "utf8").replace(/^.*/, unusedId));
}
