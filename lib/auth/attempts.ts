import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { fingerprint } from "@/lib/db/encryption";
import { passwordWork } from "./password-work";

const MAX_ATTEMPTS = 10;
const WINDOW_SECONDS = 15 * 60;

/** Counts before the password is checked, so that guesses sent together cannot all get in under the limit. */
async function countAttempt(email: string): Promise<void> {
  await db().$executeRaw`
    DELETE FROM sign_in_attempts WHERE key IN (
      SELECT key FROM sign_in_attempts WHERE resets_at <= now() FOR UPDATE SKIP LOCKED)`;
  const [{ count, seconds }] = await db().$queryRaw<[{ count: number; seconds: number }]>`
    INSERT INTO sign_in_attempts AS attempts (key, count, resets_at)
    VALUES (${fingerprint(email)}, 1, now() + make_interval(secs => ${WINDOW_SECONDS}))
    ON CONFLICT (key) DO UPDATE SET count = attempts.count + 1
    RETURNING count, greatest(1, ceil(extract(epoch FROM resets_at - now())))::int AS seconds`;
  if (count <= MAX_ATTEMPTS) return;
  const message = `Too many wrong passwords for this address. Try again in ${Math.ceil(seconds / 60)} min.`;
  throw new AppError("rate_limited", message, seconds);
}

export async function forgetAttempts(email: string): Promise<void> {
  await db().signInAttempts.deleteMany({ where: { key: fingerprint(email) } });
}

/**
 * Runs `check`, which throws for a wrong password, within the limit for `email`. An address with no account
 * is counted alike. Each new row costs a turn at hashing, which bounds the table to some thousands of rows.
 */
export function attemptPassword<Result>(email: string, address: string | null, check: () => Promise<Result>) {
  return passwordWork(address, async () => {
    await countAttempt(email);
    const result = await check();
    await forgetAttempts(email);
    return result;
  });
}
