import { setTimeout as sleep } from "node:timers/promises";
import { enqueue } from "@/lib/background/enqueue";
import { stopSignal } from "@/lib/background/stop";
import { processWide } from "@/lib/common/process-wide";
import { db } from "@/lib/db/client";
import { IS_FREE } from "./lease";

export const DRAIN_TASK = "drain_destination";
const WAKE_EVERY_MS = 50;

/** The drains that are running in this process, by destination. */
export const drains = processWide("drains", () => new Map<number, { nudge(): void; ended: Promise<void> }>());
const waker = processWide("forward-waker", () => ({ busy: false, again: false, calledAt: 0 }));

/** Ordered, so that the planner takes the index however few rows it believes there are. */
const firstDue = (state: string) => `(
  SELECT true FROM forwards WHERE destination_id = destinations.id AND state = '${state}' AND due_at <= now()
  ORDER BY due_at, id LIMIT 1)`;

/** Queues a task for each destination that has a forward due and nobody sending. */
export async function wakeDueDestinations(): Promise<void> {
  const due = await db().$queryRawUnsafe<{ id: number }[]>(`
    SELECT id FROM destinations
    WHERE ${IS_FREE}
      AND ((probe_at IS NULL OR probe_at <= now()) AND ${firstDue("pending")} OR ${firstDue("retrying")})`);
  await Promise.all(due.map(({ id }) => enqueue(DRAIN_TASK, { id }, { key: `${DRAIN_TASK}:${id}` })));
}

async function keepWaking(): Promise<void> {
  waker.busy = true;
  while (waker.again && !stopSignal().aborted) {
    waker.again = false;
    // The sweep makes up for a wake that fails, and reports the cause.
    await Promise.all([wakeDueDestinations().catch(() => {}), sleep(WAKE_EVERY_MS)]);
  }
  waker.busy = false;
}

/**
 * Call after committing forwards. The first call acts at once and those right behind it share one more
 * look. It is kept out of the commit, where a notification would make all instances take turns.
 */
export function wakeSenders(): void {
  waker.calledAt = performance.now();
  if (!waker.busy) for (const drain of drains.values()) drain.nudge();
  waker.again = true;
  if (!waker.busy) void keepWaking();
}

export function msSinceQueued(): number {
  return performance.now() - waker.calledAt;
}
