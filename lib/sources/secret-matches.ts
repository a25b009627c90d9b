import { setTimeout as sleep } from "node:timers/promises";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";

const WRITE_EVERY_MS = 1_000;
/** A secret is here while its writer runs. */
const latestMatch = new Map<number, number>();

/** Writes the first match at once, and then the latest of each second, so that the last one is never lost. */
async function writeMatches(secretId: number): Promise<void> {
  for (let written = 0; written !== latestMatch.get(secretId); ) {
    written = latestMatch.get(secretId) ?? 0;
    await db()
      .$executeRaw`UPDATE source_secrets SET last_matched_at = GREATEST(last_matched_at, ${new Date(written)}) WHERE id = ${secretId}`.catch(
      (error) => log().debug({ cause: errorMessage(error) }, "could not note a secret's match"),
    );
    await sleep(WRITE_EVERY_MS, undefined, { ref: false });
  }
  latestMatch.delete(secretId);
}

/** Notes when a secret last matched, without making the webhook wait. */
export function noteSecretMatch(secretId: number, at: Date): void {
  const before = latestMatch.get(secretId);
  latestMatch.set(secretId, Math.max(before ?? 0, at.getTime()));
  if (before === undefined) void writeMatches(secretId);
}
