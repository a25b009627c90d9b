import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";

const PRECISION_MS = 5_000;
const lastWritten = new Map<number, number>();

/** Notes when a secret last matched, to a few seconds, without making the webhook wait. */
export function noteSecretMatch(secretId: number, at: Date): void {
  if (at.getTime() - (lastWritten.get(secretId) ?? 0) < PRECISION_MS) return;
  lastWritten.set(secretId, at.getTime());
  db()
    .$executeRaw`UPDATE source_secrets SET last_matched_at = GREATEST(last_matched_at, ${at}) WHERE id = ${secretId}`.catch(
    (error) => log().debug({ cause: errorMessage(error) }, "could not note a secret's match"),
  );
}
