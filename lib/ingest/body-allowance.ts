interface Request {
  bytes: number;
  grant(): void;
}

export interface Share {
  /** Rejects if the share is taken back because its sender is slow while others wait. */
  revoked: Promise<never>;
  /** The body has all arrived, so the share can no longer be taken back. */
  keep(): void;
  release(): void;
}

const WAIT_MS = 4_000;
const SLOW_SENDER_MS = 2_000;
const CHECK_MS = 250;

/**
 * Bounds the memory that large bodies hold. A request that does not fit waits unread, which holds its
 * sender back. The smallest goes first and a stalled sender loses its share, so neither many large
 * requests nor slow ones can keep another out for good.
 */
export class BodyAllowance {
  private waiting: Request[] = [];

  constructor(private free: number) {}

  async take(bytes: number): Promise<Share> {
    await this.reserve(bytes);
    let taken = bytes;
    let watch: NodeJS.Timeout;
    const revoked = new Promise<never>((_, reject) => {
      const check = () => {
        if (this.waiting.length > 0) reject(new Error("The sender was too slow while others waited."));
        else watch = setTimeout(check, CHECK_MS);
      };
      watch = setTimeout(check, SLOW_SENDER_MS);
    });
    const keep = () => clearTimeout(watch);
    const release = () => {
      keep();
      this.free += taken;
      taken = 0;
      this.grantWaiting();
    };
    return { revoked, keep, release };
  }

  private reserve(bytes: number): Promise<void> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => {
        this.waiting = this.waiting.filter((other) => other !== request);
        reject(new Error("Too many large requests are arriving at once."));
      }, WAIT_MS);
      const request = {
        bytes,
        grant() {
          clearTimeout(timer);
          resolve();
        },
      };
      // Among equals the newest goes first: under a flood the oldest have the least time left.
      const place = this.waiting.findIndex((other) => other.bytes >= bytes);
      this.waiting.splice(place === -1 ? this.waiting.length : place, 0, request);
      this.grantWaiting();
    });
  }

  private grantWaiting(): void {
    for (let next = this.waiting[0]; next && next.bytes <= this.free; next = this.waiting[0]) {
      this.waiting.shift();
      this.free -= next.bytes;
      next.grant();
    }
  }
}
