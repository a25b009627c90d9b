import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { fingerprint } from "@/lib/db/encryption";
import { passwordWork } from "./password-work";

const MAX_ATTEMPTS = 10;
const WINDOW_SECONDS = 15 * 60;

/** Counts before the password is checked, so that guesses sent together cannot all get in under the limit. */
async function countAttempt(key: string, isKnown: boolean): Promise<void> {
  await db().$executeRaw`
    DELETE FROM sign_in_attempts WHERE key IN (
      SELECT key FROM sign_in_attempts WHERE resets_at <= now() FOR UPDATE SKIP LOCKED)`;
  const [{ count, seconds }] = await db().$queryRaw<[{ count: number; seconds: number }]>`
    INSERT INTO sign_in_attempts AS attempts (key, count, resets_at)
    VALUES (${fingerprint(key)}, 1, now() + make_interval(secs => ${WINDOW_SECONDS}))
    ON CONFLICT (key) DO UPDATE SET count = attempts.count + 1
    RETURNING count, greatest(1, ceil(extract(epoch FROM resets_at - now())))::int AS seconds`;
  if (count <= MAX_ATTEMPTS) return;
  const otherWay = isKnown ? "" : ", or from a browser that has signed in before";
  const message = `Too many wrong passwords for this address. Try again in ${Math.ceil(seconds / 60)} min${otherWay}.`;
  throw new AppError("rate_limited", message, seconds);
}

export async function forgetAttempts(key: string): Promise<void> {
  await db().signInAttempts.deleteMany({ where: { key: fingerprint(key) } });
}

interface Attempt {
  email: string;
  address: string | null;
  /** What shows that this is no stranger, such as a known browser's id. It is limited apart from strangers. */
  knownAs: string | null;
}

/**
 * Runs `check`, which throws for a wrong password, within the limit. An address with no account is counted
 * alike. Each new row costs a turn at hashing, which bounds the table to some thousands of rows.
 */
export function attemptPassword<Result>({ email, address, knownAs }: Attempt, check: () => Promise<Result>) {
  const key = knownAs ?? email;
  const isKnown = knownAs !== null;
  const attempt = async () => {
    await countAttempt(key, isKnown);
    const result = await check();
    await forgetAttempts(key);
    return result;
  };
  return passwordWork(knownAs ?? address, attempt, { isKnown });
}
