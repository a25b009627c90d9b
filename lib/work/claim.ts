import { setMaxListeners } from "node:events";
import type { Queryable } from "@/lib/db/client";
import { Bell } from "./bell";

/** After this long without a heartbeat, pg-boss gives the key to someone else. */
export const HEARTBEAT_LIMIT_SECONDS = 10;
const TRUSTED_MS = (HEARTBEAT_LIMIT_SECONDS - 1) * 1000;

/** This process's right to work on one key. */
export class Claim {
  /** Rings when the key is found to be due again. */
  readonly bell = new Bell();
  private readonly losing = new AbortController();
  /** Whatever is under way must be cut off, since another instance may be about to do it. */
  readonly lost = this.losing.signal;
  private isStopping = false;
  private trustedUntil = 0;
  private expiry?: NodeJS.Timeout;

  constructor(
    readonly key: string,
    private readonly isStillActive: (client: Queryable) => Promise<boolean>,
  ) {
    setMaxListeners(0, this.lost);
  }

  /** Whether to start more. It reads the clock, since a thawed process handles its sockets before its timers. */
  get carryOn(): boolean {
    return !this.isStopping && !this.lost.aborted && performance.now() < this.trustedUntil;
  }

  /**
   * Throws if the key has been taken over, which undoes the transaction. Call it last there: until the commit,
   * it holds up every heartbeat of this process.
   */
  async fence(client: Queryable): Promise<void> {
    if (await this.isStillActive(client)) return;
    this.lose();
    throw new Error("Another instance has taken over this work.");
  }

  /** A heartbeat that was sent at this time has been recorded. */
  confirm(sentAt: number): void {
    this.trustedUntil = sentAt + TRUSTED_MS;
    clearTimeout(this.expiry);
    this.expiry = setTimeout(() => this.lose(), this.trustedUntil - performance.now()).unref();
  }

  stop(): void {
    this.isStopping = true;
    this.bell.ring();
  }

  lose(): void {
    clearTimeout(this.expiry);
    this.losing.abort();
  }
}
