import { setTimeout as sleep } from "node:timers/promises";

const LIMIT_MS = 30_000;

/** Waits for background work. On a machine that is too slow for it, the demo goes on without. */
export async function waitUntil(isDone: () => Promise<boolean>): Promise<void> {
  const deadline = Date.now() + LIMIT_MS;
  while (!(await isDone()) && Date.now() < deadline) await sleep(100);
}
