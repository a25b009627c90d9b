import { millisecondsInDay } from "date-fns/constants";
import { db, type Prisma, type Queryable } from "@/lib/db/client";

export const BATCH_ROWS = 250;
export const BATCH_TIMEOUT_MS = 120_000;

export interface Batch {
  client: Queryable;
  /** When the pass began. Ages count from here, so that a pass ends however fast deliveries arrive. */
  startedAt: Date;
  bodiesBefore: Date | null;
  jobsBefore: Date | null;
  filesBefore: Date | null;
  saved: Prisma.RetentionModel;
  save(position: Prisma.RetentionUpdateInput): Promise<unknown>;
}

/** One batch of one kind of work. Resolves with whether there may be more. */
export type Step = (batch: Batch) => Promise<boolean>;

/** A transaction that scans no whole table. Statistics lag behind mass changes, and a scan for each batch is quadratic. */
export function byIndexes<Result>(work: (client: Queryable) => Promise<Result>): Promise<Result> {
  return db().$transaction(
    async (client) => {
      await client.$executeRaw`
        SELECT set_config(name, 'off', true)
        FROM unnest(ARRAY['enable_seqscan', 'enable_bitmapscan', 'enable_hashjoin', 'enable_mergejoin', 'jit']) AS name`;
      return work(client);
    },
    { timeout: BATCH_TIMEOUT_MS },
  );
}

/** Runs `step` in a transaction of its own, in turn with other instances. */
export function runBatch(startedAt: Date, step: Step): Promise<boolean> {
  const before = (days: number | null) =>
    days === null ? null : new Date(startedAt.getTime() - days * millisecondsInDay);
  return byIndexes(async (client) => {
    await client.$executeRaw`SELECT FROM retention FOR UPDATE`;
    // It is shorter than Postgres's deadlock check, so pruning is what gives way.
    await client.$executeRaw`SELECT set_config('lock_timeout', '500ms', true)`;
    const saved = await client.retention.findFirstOrThrow();
    return step({
      client,
      startedAt,
      bodiesBefore: before(saved.bodyDays),
      jobsBefore: before(saved.jobDays),
      filesBefore: before(saved.fileDays),
      saved,
      save: (data) => client.retention.updateMany({ data }),
    });
  });
}

export function* inBatches<Row>(rows: Row[]): Generator<Row[]> {
  for (let start = 0; start < rows.length; start += BATCH_ROWS) yield rows.slice(start, start + BATCH_ROWS);
}
