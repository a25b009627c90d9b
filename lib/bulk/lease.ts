import { randomUUID } from "node:crypto";
import { db, type Queryable } from "@/lib/db/client";
import type { BulkProgress, Saved } from "./kind";

const LEASE_SECONDS = 15;
export const RENEW_EVERY_MS = 4_000;

/** One process's right to work on one run. It lapses unless renewed, which frees a dead process's run. */
export class Lease {
  private readonly owner = randomUUID();

  constructor(private readonly runId: string) {}

  async take(): Promise<boolean> {
    const taken = await db().$executeRaw`
      UPDATE bulk_runs SET lease_owner = ${this.owner}::uuid, lease_until = now() + ${LEASE_SECONDS}::int * interval '1 s'
      WHERE id = ${this.runId}::uuid AND state = 'running' AND wake_at <= now() + interval '100 ms'
        AND (lease_until IS NULL OR lease_until < now())`;
    return taken > 0;
  }

  async renew(): Promise<void> {
    await db().$executeRaw`
      UPDATE bulk_runs SET lease_until = now() + ${LEASE_SECONDS}::int * interval '1 s'
      WHERE id = ${this.runId}::uuid AND lease_owner = ${this.owner}::uuid`;
  }

  async release(): Promise<void> {
    await db().bulkRun.updateMany({
      where: { id: this.runId, leaseOwner: this.owner },
      data: { leaseOwner: null, leaseUntil: null },
    });
  }

  /** Throws if another process has the run by now, which undoes the step's transaction. */
  async save(
    { cursor, tallies, finished, waitMs = 0 }: BulkProgress<unknown>,
    client: Queryable,
  ): Promise<Saved> {
    const [run] = await client.$queryRaw<{ state: string }[]>`
      UPDATE bulk_runs SET
        cursor = ${JSON.stringify(cursor)}::jsonb,
        tallies = tallies || coalesce((
          SELECT jsonb_object_agg(key, value::int + coalesce((tallies ->> key)::int, 0))
          FROM jsonb_each_text(${JSON.stringify(tallies)}::jsonb) WHERE value::int > 0), '{}'),
        failures = 0,
        wake_at = now() + ${waitMs}::float * interval '1 ms',
        state = CASE WHEN ${finished} AND state = 'running' THEN 'done' ELSE state END,
        running_key = CASE WHEN NOT ${finished} THEN running_key END,
        finished_at = coalesce(finished_at, CASE WHEN ${finished} THEN now() END)
      WHERE id = ${this.runId}::uuid AND lease_owner = ${this.owner}::uuid
      RETURNING state`;
    if (!run) throw new Error("Another process has taken over this bulk run.");
    return { carryOn: run.state === "running" && waitMs <= 0 };
  }

  /** Puts the run off for a while that doubles each time, and returns the failures in a row. */
  async noteFailure(): Promise<number> {
    const [run] = await db().$queryRaw<{ failures: number }[]>`
      UPDATE bulk_runs SET failures = failures + 1, wake_at = now() + least(2 ^ failures, 30) * interval '1 s'
      WHERE id = ${this.runId}::uuid AND lease_owner = ${this.owner}::uuid
      RETURNING failures`;
    return run?.failures ?? 0;
  }
}
