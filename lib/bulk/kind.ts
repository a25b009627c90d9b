import type { Queryable } from "@/lib/db/client";

export interface BulkProgress<Cursor> {
  /** Where the next step starts. */
  cursor: Cursor | null;
  /** How many rows had each result in this step. Pages show the names, with spaces for underscores. */
  tallies: Record<string, number>;
  finished: boolean;
  /** Pause before the next step, holding no worker. */
  waitMs?: number;
}

/** What `save` returns, so that a step cannot forget to call it. */
export interface Saved {
  carryOn: boolean;
}

interface BulkStep<Filter, Cursor> {
  /** The run's. */
  id: string;
  filter: Filter;
  /** Null on the first step. */
  cursor: Cursor | null;
  /** Rows that came later were not counted, and should be left alone. */
  createdAt: Date;
  requestedBy: string;
  /** Call it inside the step's own transaction, and the work and its count survive a crash together. */
  save(progress: BulkProgress<Cursor>, client?: Queryable): Promise<Saved>;
}

/** One sort of bulk work. Its filter and cursor are stored as JSON, so they hold no Date or bigint. */
export interface BulkKind<Filter = unknown, Cursor = unknown> {
  name: string;
  /**
   * Does a few seconds' work at most. A step that throws is tried again from the last saved cursor,
   * unless it throws an `AppError`, which ends the run with that message.
   */
  step(step: BulkStep<Filter, Cursor>): Promise<Saved>;
}
