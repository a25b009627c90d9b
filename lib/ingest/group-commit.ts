interface GroupCommitOptions<Item, Result> {
  /** Commits all of the items or none, and returns their results in order. */
  write(items: Item[]): Promise<Result[]>;
  bytesOf(item: Item): number;
  /** Makes the test of whether an item may join one batch. One that may not waits for the next. */
  gate?(): (item: Item) => boolean;
  maxQueuedBytes: number;
  /** How long a caller is kept waiting, whatever the database does. */
  deadlineMs: number;
}

interface Entry<Item, Result> {
  item: Item;
  bytes: number;
  expiresAt: number;
  settled: boolean;
  resolve(result: Result): void;
  reject(error: unknown): void;
}

const MAX_BATCH_ITEMS = 500;
const MAX_BATCH_BYTES = 1024 * 1024;
/** What a waiting request holds in memory besides its own bytes. */
const ENTRY_OVERHEAD_BYTES = 4 * 1024;
const DEADLINE_CHECK_MS = 250;
/** A load balancer sends nothing to an instance that is refusing, so time alone must be able to end that. */
const REFUSING_MS = 5_000;

/** Items that arrive while a write is in flight share the next one. A lone item waits for no timer. */
export class GroupCommit<Item, Result> {
  private waiting: Entry<Item, Result>[] = [];
  private inFlight: Entry<Item, Result>[] = [];
  private queuedBytes = 0;
  private refusedAt = Number.NEGATIVE_INFINITY;
  private running: Promise<void> | undefined;

  constructor(private readonly options: GroupCommitOptions<Item, Result>) {}

  /** Resolves once the item is committed. After a rejection it may or may not have been. */
  add(item: Item): Promise<Result> {
    const bytes = this.options.bytesOf(item) + ENTRY_OVERHEAD_BYTES;
    if (this.queuedBytes + bytes > this.options.maxQueuedBytes) {
      this.refusedAt = performance.now();
      return Promise.reject(new Error("The queue for the database is full."));
    }
    this.queuedBytes += bytes;
    return new Promise((resolve, reject) => {
      const expiresAt = performance.now() + this.options.deadlineMs;
      this.waiting.push({ item, bytes, expiresAt, settled: false, resolve, reject });
      this.running ??= this.run();
    });
  }

  get depth(): number {
    return this.waiting.length + this.inFlight.length;
  }

  /** Whether an item was refused a moment ago, and none has been committed since. */
  get isRefusing(): boolean {
    return performance.now() - this.refusedAt < REFUSING_MS;
  }

  async flush(): Promise<void> {
    await this.running;
    await new Promise(setImmediate);
  }

  private async run(): Promise<void> {
    const deadlines = setInterval(() => this.expire(), DEADLINE_CHECK_MS);
    // Lets the requests that were read in the same turn of the event loop join in.
    await new Promise(setImmediate);
    do {
      this.inFlight = this.takeBatch();
      await this.commit(this.inFlight);
    } while (this.waiting.length > 0);
    clearInterval(deadlines);
    this.inFlight = [];
    this.running = undefined;
  }

  private takeBatch(): Entry<Item, Result>[] {
    const admits = this.options.gate?.() ?? (() => true);
    const batch: Entry<Item, Result>[] = [];
    let bytes = 0;
    this.waiting = this.waiting.filter((entry) => {
      if (batch.length >= MAX_BATCH_ITEMS || bytes >= MAX_BATCH_BYTES || !admits(entry.item)) return true;
      batch.push(entry);
      bytes += entry.bytes;
      return false;
    });
    return batch;
  }

  /** A failed batch is tried again in halves, so that one bad item does not fail its neighbours. */
  private async commit(entries: Entry<Item, Result>[]): Promise<void> {
    const batch = entries.filter((entry) => !entry.settled);
    const [first] = batch;
    if (!first) return;
    try {
      const results = await this.options.write(batch.map((entry) => entry.item));
      this.refusedAt = Number.NEGATIVE_INFINITY;
      for (const entry of batch) this.settle(entry);
      // The next write starts first, so that the database works while these are being answered.
      setImmediate(() => {
        for (const [index, entry] of batch.entries()) entry.resolve(results[index] as Result);
      });
    } catch (error) {
      if (batch.length === 1) return this.refuse(first, error);
      const half = Math.ceil(batch.length / 2);
      await this.commit(batch.slice(0, half));
      await this.commit(batch.slice(half));
    }
  }

  private expire(): void {
    const now = performance.now();
    const late = [...this.inFlight, ...this.waiting].filter(
      (entry) => !entry.settled && entry.expiresAt <= now,
    );
    if (late.length === 0) return;
    const error = new Error("The database did not answer in time.");
    for (const entry of late) this.refuse(entry, error);
    this.waiting = this.waiting.filter((entry) => !entry.settled);
  }

  private refuse(entry: Entry<Item, Result>, error: unknown): void {
    this.refusedAt = performance.now();
    this.settle(entry);
    entry.reject(error);
  }

  private settle(entry: Entry<Item, Result>): void {
    if (!entry.settled) this.queuedBytes -= entry.bytes;
    entry.settled = true;
  }
}
