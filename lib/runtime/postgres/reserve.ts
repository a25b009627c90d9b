import { randomBytes } from "node:crypto";
import { existsSync } from "node:fs";
import { rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { LEAST_FREE_BYTES, spaceAt } from "@/lib/db/disk";

const MEGABYTE = 2 ** 20;
/** Less than webhooks need, so that they cannot use it up. */
const RESERVE_BYTES = LEAST_FREE_BYTES / 2;

/** Sets disk space aside while there is plenty, and gives it back when Postgres needs it to start. */
export async function adjustReserve(dataDir: string): Promise<void> {
  const file = join(dataDir, "reserve");
  const { free } = spaceAt(dataDir);
  if (free < RESERVE_BYTES) await rm(file, { force: true });
  else if (free > LEAST_FREE_BYTES + RESERVE_BYTES && !existsSync(file)) {
    // Random, since a file system that compresses would set nothing aside for zeros.
    await writeFile(file, Array(RESERVE_BYTES / MEGABYTE).fill(randomBytes(MEGABYTE)));
  }
}
