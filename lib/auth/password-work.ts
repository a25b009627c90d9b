import { setTimeout as sleep } from "node:timers/promises";
import pLimit from "p-limit";
import { AppError } from "@/lib/common/errors";
import { processWide } from "@/lib/common/process-wide";

const MAX_WAITING = 48;
const MAX_WAITING_PER_ADDRESS = 16;
const MAX_REST_MS = 250;

const queue = processWide("password-work", () => ({
  inTurn: pLimit(1),
  waiting: new Map<string | null, number>(),
  restsUntil: 0,
}));

/**
 * Runs work that hashes a password. A hash takes a core and 32 MiB for a while and anyone can ask for one,
 * so they go one at a time, with a rest between them, and a long queue is refused to strangers.
 */
export async function passwordWork<Result>(
  address: string | null,
  work: () => Promise<Result>,
  { isKnown = false } = {},
): Promise<Result> {
  const { inTurn, waiting } = queue;
  const ahead = waiting.get(address) ?? 0;
  if (ahead >= MAX_WAITING_PER_ADDRESS || (!isKnown && inTurn.pendingCount >= MAX_WAITING)) {
    throw new AppError("rate_limited", "Too many sign-ins at once. Try again in a few seconds.", 5);
  }
  waiting.set(address, ahead + 1);
  try {
    return await inTurn(async () => {
      await sleep(Math.max(0, queue.restsUntil - performance.now()));
      const startedAt = performance.now();
      try {
        return await work();
      } finally {
        const now = performance.now();
        queue.restsUntil = now + Math.min(now - startedAt, MAX_REST_MS);
      }
    });
  } finally {
    const left = (waiting.get(address) ?? 1) - 1;
    if (left > 0) waiting.set(address, left);
    else waiting.delete(address);
  }
}

export async function hashPassword(password: string): Promise<string> {
  return (await import("better-auth/crypto")).hashPassword(password);
}

export async function verifyPassword(hash: string, password: string): Promise<boolean> {
  return (await import("better-auth/crypto")).verifyPassword({ hash, password });
}
