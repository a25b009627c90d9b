import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { db } from "@/lib/db/client";
import type { Destination } from "@/lib/db/generated/client";
import { isCrowded } from "./crowding";
import { type DueForward, dueForwards } from "./due";
import { LEASE_SECONDS, releaseLease, takeLease } from "./lease";
import { recordAttempts } from "./record";
import { Sender } from "./sender";

const RENEW_EVERY_MS = 1000;
/** Attempts that end within this time are recorded together. */
const BUSY_TURN_MS = 25;
const SLOWEST_TURN_MS = 250;
/** Under steady traffic, staying is cheaper than being woken for each event. */
const LINGER_MS = 250;
const STOP_GRACE_MS = 3000;
const MAX_BATCH = 400;
/** The pace that is kept while ingest needs the processor. */
const CROWDED = { batch: 50, turnMs: 100 };

/** Sends one destination's due forwards, under its lease, until there are none. */
export class Drain {
  private readonly holder = randomUUID();
  private readonly sender = new Sender(() => this.afterAttempt());
  private renewedAt = 0;
  private busyAt = performance.now();
  private watchdog?: NodeJS.Timeout;
  /** Grows while a fast destination has a backlog; a slow one is never read far ahead. */
  private batch = 20;
  private hasMore = false;
  private probing = false;
  private probeId = 0;
  private concurrency = 0;
  private nudged = false;
  private endRest?: () => void;

  constructor(
    private readonly destinationId: number,
    private readonly stopping: AbortSignal,
  ) {}

  /** Looks for due forwards at once. */
  nudge(): void {
    this.nudged = true;
    this.endRest?.();
  }

  async run(): Promise<void> {
    const askedAt = performance.now();
    if (!(await takeLease(this.destinationId, this.holder))) return;
    this.renewed(askedAt);
    try {
      while (await this.turn()) await this.rest();
    } finally {
      clearTimeout(this.watchdog);
      this.sender.abort();
      await releaseLease(this.destinationId, this.holder);
    }
  }

  private afterAttempt(): void {
    if (this.hasMore && this.sender.waiting.length <= this.batch / 2) this.nudge();
  }

  /** Requests are cut off before the lease ends, so that its next holder never adds to them. */
  private renewed(askedAt: number): void {
    this.renewedAt = askedAt;
    clearTimeout(this.watchdog);
    const left = askedAt + (LEASE_SECONDS - 1) * 1000 - performance.now();
    this.watchdog = setTimeout(() => this.sender.abort(), left);
  }

  private async rest(): Promise<void> {
    if (isCrowded()) {
      this.batch = Math.min(this.batch, CROWDED.batch);
      this.hasMore = false;
      return sleep(CROWDED.turnMs);
    }
    if (this.nudged) return;
    const quietMs = performance.now() - this.busyAt;
    await new Promise<void>((resolve) => {
      const timer = setTimeout(resolve, Math.min(Math.max(BUSY_TURN_MS, quietMs / 8), SLOWEST_TURN_MS));
      this.endRest = () => {
        clearTimeout(timer);
        resolve();
      };
    });
  }

  /** Returns whether to go on. */
  private async turn(): Promise<boolean> {
    const { sender } = this;
    if (sender.aborted) return false;
    this.nudged = false;
    if (this.stopping.aborted) sender.dropWaiting();
    else await this.take();
    if (!(await this.record())) return false;

    const quietMs = performance.now() - this.busyAt;
    const working = sender.inFlight + sender.waiting.length + sender.attempted.length > 0;
    if (this.stopping.aborted) return working && quietMs < STOP_GRACE_MS;
    return working || this.nudged || quietMs < LINGER_MS;
  }

  private async readAhead(): Promise<DueForward[]> {
    const { sender } = this;
    // Forwards can wait beside free slots only if they are large, and then small ones should pass them.
    const hasRoom = sender.waiting.length <= this.batch / 2 || sender.inFlight < this.concurrency;
    if (!hasRoom || sender.waiting.length > MAX_BATCH) return [];
    const keepsUp = sender.attempted.length >= this.batch / 4;
    if (this.hasMore && keepsUp) this.batch = Math.min(this.batch * 2, MAX_BATCH);
    const { ready, hasMore } = await dueForwards(
      this.destinationId,
      this.probing ? "retries" : "all",
      sender.taken,
      Math.max(this.batch, this.concurrency),
    );
    this.hasMore = hasMore;
    if (hasMore && ready.length === 0) this.nudge();
    return ready;
  }

  private async take(): Promise<void> {
    const { sender, destinationId } = this;
    const forwards = await this.readAhead();

    // Read after the forwards, so that none goes out under settings that are older than it is.
    const destination = await db().destination.findUnique({ where: { id: destinationId } });
    if (!destination || destination.paused || destination.deletedAt) {
      this.hasMore = false;
      return sender.dropWaiting();
    }
    this.concurrency = destination.concurrency;
    if (this.probing !== (destination.probeAt !== null)) {
      // What has been read so far was chosen by the other rule.
      this.probing = !this.probing;
      sender.dropWaiting();
      return this.nudge();
    }
    this.send(forwards, destination);
    if (destination.probeAt && destination.probeAt <= new Date() && !sender.taken.has(this.probeId)) {
      const { ready } = await dueForwards(destinationId, "probe", sender.taken, 1);
      this.probeId = ready[0]?.id ?? 0;
      this.send(ready, destination);
    }
  }

  private send(forwards: DueForward[], destination: Destination): void {
    if (forwards.length > 0) this.busyAt = performance.now();
    this.sender.add(forwards, destination);
  }

  private async record(): Promise<boolean> {
    const askedAt = performance.now();
    const attempts = this.sender.attempted.splice(0);
    if (attempts.length === 0 && askedAt - this.renewedAt < RENEW_EVERY_MS) return true;
    if (this.sender.aborted || !(await recordAttempts(this.destinationId, this.holder, attempts)))
      return false;
    this.renewed(askedAt);
    for (const { forward } of attempts) this.sender.taken.delete(forward.id);
    if (attempts.length > 0) this.busyAt = performance.now();
    return true;
  }
}
