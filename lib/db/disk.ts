import { statfsSync } from "node:fs";
import { processWide } from "@/lib/common/process-wide";

/** With less than this free, webhooks are refused: Postgres would crash on a full disk, and could not start again. */
export const LEAST_FREE_BYTES = 64 * 2 ** 20;

/** The data folder, if this process runs the private Postgres. No other server tells how much room it has. */
export const privateDisk = processWide("private-disk", (): { folder?: string } => ({}));

export function spaceAt(folder: string): { free: number; total: number } {
  const { bavail, blocks, bsize } = statfsSync(folder);
  // Some network file systems state no size.
  return { free: blocks > 0 ? bavail * bsize : Number.POSITIVE_INFINITY, total: blocks * bsize };
}

export function requireDiskSpace(): void {
  if (privateDisk.folder && spaceAt(privateDisk.folder).free < LEAST_FREE_BYTES)
    throw new Error("The disk of the data folder is full.");
}
