import { setMaxListeners } from "node:events";
import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import type { Destination } from "@/lib/db/generated/client";
import { forwardBody } from "./body";
import type { DueForward } from "./due";
import type { Posted } from "./post";
import type { Attempted } from "./record";
import { providerBody, unreadBytes } from "./stored-event";
import { sendTo, type Target, targetOf } from "./target";

/** Of large bodies in flight to one destination. Small ones go past those that wait for room. */
const MAX_LARGE_BYTES = 16 * 1024 * 1024;

const UNREAD: Posted = {
  status: null,
  durationMs: 0,
  error: "Not sent: Landfall could not read the event from its database",
  reply: null,
  retryAfterSeconds: 0,
  connected: false,
};

/** Keeps one destination's requests going, each starting as another ends, while the drain is at the database. */
export class Sender {
  /** Forwards that are waiting here, in flight, or not yet recorded. */
  readonly taken = new Set<number>();
  waiting: DueForward[] = [];
  attempted: Attempted[] = [];
  inFlight = 0;
  private largeBytes = 0;
  private concurrency = 0;
  private target?: Target;
  private readonly aborting = new AbortController();

  constructor(private readonly onAttempt: () => void) {
    setMaxListeners(0, this.aborting.signal);
  }

  get aborted(): boolean {
    return this.aborting.signal.aborted;
  }

  /** Takes more forwards, along with the destination's settings as of now. */
  add(forwards: DueForward[], destination: Destination): void {
    this.target = targetOf(destination);
    this.concurrency = destination.concurrency;
    for (const { id } of forwards) this.taken.add(id);
    this.waiting.push(...forwards);
    this.fill();
  }

  /** They are still due in the table, so nothing is lost. */
  dropWaiting(): void {
    for (const { id } of this.waiting) this.taken.delete(id);
    this.waiting = [];
  }

  abort(): void {
    this.dropWaiting();
    this.aborting.abort();
  }

  private fill(): void {
    if (this.aborted) this.dropWaiting();
    while (this.inFlight < this.concurrency && this.startNext());
  }

  private startNext(): boolean {
    const index = this.waiting.findIndex(
      ({ event }) => this.largeBytes === 0 || this.largeBytes + unreadBytes(event) <= MAX_LARGE_BYTES,
    );
    const [forward] = index < 0 ? [] : this.waiting.splice(index, 1);
    if (forward && this.target) void this.attempt(forward, this.target);
    return forward !== undefined;
  }

  private async attempt(forward: DueForward, target: Target): Promise<void> {
    const { event, source, resends } = forward;
    this.inFlight += 1;
    this.largeBytes += unreadBytes(event);
    try {
      const text = forwardBody(event, source, await providerBody(event));
      if (this.aborted) return;
      const at = Date.now();
      const message = { webhookId: event.webhookId, text, resend: resends > 0 };
      const posted = await sendTo(target, message, this.aborting.signal);
      this.attempted.push({ forward, at, posted });
    } catch (error) {
      log().error({ jobId: event.jobId, cause: errorMessage(error) }, "Could not prepare a forward");
      this.attempted.push({ forward, at: Date.now(), posted: UNREAD });
    } finally {
      this.inFlight -= 1;
      this.largeBytes -= unreadBytes(event);
      this.fill();
      this.onAttempt();
    }
  }
}
