import { AppError, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { db, type Queryable } from "@/lib/db/client";
import { backoffSeconds } from "./backoff";
import type { Claim } from "./claim";
import type { Work } from "./work";

export const RUNS = "runs";
const RETRIES = { firstSeconds: 1, longestSeconds: 30 };
const MAX_FAILURES = 10;
/** Enough for the longest wait, and it leaves tries for a failure of another kind. */
const MAX_COUNTED_SETBACKS = 5;

/** A failure that is worth waiting out, however long it lasts. The run shows its message meanwhile. */
export class Setback extends Error {}

interface Progress<Cursor> {
  /** Where the next step starts. */
  cursor: Cursor | null;
  /** How many rows had each result in this step. Pages show the names, with spaces for underscores. */
  tallies: Record<string, number>;
  finished: boolean;
  /** The pause before the next step. */
  waitMs?: number;
}

/** What `save` returns, so that a step cannot forget to call it. */
export type Saved = "saved";

interface Step<Filter, Cursor> {
  /** The run's. */
  id: string;
  filter: Filter;
  /** Null on the first step. */
  cursor: Cursor | null;
  /** Rows that came later were not counted, and should be left alone. */
  createdAt: Date;
  requestedBy: string;
  /** Call it last in the step's own transaction, and the work and its count survive a crash together. */
  save(progress: Progress<Cursor>, client?: Queryable): Promise<Saved>;
}

/** Work with a cursor, progress and cancel. Its filter and cursor are stored as JSON, so they hold no Date or bigint. */
export interface RunKind<Filter = unknown, Cursor = unknown> {
  name: string;
  /**
   * Does a few seconds' work at most. A step that throws is tried again from the last saved cursor, ten
   * times in all or, for a `Setback`, without end. An `AppError` ends the run with that message.
   */
  step(step: Step<Filter, Cursor>): Promise<Saved>;
}

export async function endRun(
  id: string,
  state: "canceled" | "failed",
  error: string | null,
  client: Queryable = db(),
) {
  await client.bulkRun.updateMany({
    where: { id, state: "running" },
    data: { state, error, runningKey: null, finishedAt: new Date() },
  });
}

async function save(claim: Claim, progress: Progress<unknown>, client?: Queryable): Promise<Saved> {
  if (!client) return db().$transaction((transaction) => save(claim, progress, transaction));
  const { cursor, tallies, finished, waitMs = 0 } = progress;
  await client.$executeRaw`
    UPDATE bulk_runs SET
      cursor = ${JSON.stringify(cursor)}::jsonb,
      tallies = tallies || coalesce((
        SELECT jsonb_object_agg(key, value::int + coalesce((tallies ->> key)::int, 0))
        FROM jsonb_each_text(${JSON.stringify(tallies)}::jsonb) WHERE value::int > 0), '{}'),
      failures = 0,
      error = CASE WHEN state <> 'running' THEN error END,
      wake_at = now() + ${waitMs}::float * interval '1 ms',
      state = CASE WHEN ${finished} AND state = 'running' THEN 'done' ELSE state END,
      running_key = CASE WHEN NOT ${finished} THEN running_key END,
      finished_at = coalesce(finished_at, CASE WHEN ${finished} THEN now() END)
    WHERE id = ${claim.key}::uuid`;
  await claim.fence(client);
  return "saved";
}

function noteFailure(claim: Claim, failures: number, error: unknown): Promise<void> {
  const id = claim.key;
  log().warn({ run: id, cause: errorMessage(error) }, "A step of a run failed");
  return db().$transaction(async (client) => {
    const wakeAt = new Date(Date.now() + backoffSeconds(RETRIES, failures) * 1000);
    const shown = error instanceof Setback ? error.message : null;
    await client.bulkRun.updateMany({
      where: { id, state: "running" },
      data: {
        failures: shown === null ? failures : Math.min(failures, MAX_COUNTED_SETBACKS),
        wakeAt,
        error: shown,
      },
    });
    if (error instanceof AppError) await endRun(id, "failed", error.message, client);
    else if (shown === null && failures >= MAX_FAILURES) {
      await endRun(
        id,
        "failed",
        "The run stopped after repeated failures. The server's log has the cause.",
        client,
      );
    }
    await claim.fence(client);
  });
}

/** Takes the steps of each run until it ends or waits. */
export function runs(kinds: RunKind[]): Work {
  const dueRuns = async () => {
    const due = await db().$queryRaw<{ id: string }[]>`
      SELECT id FROM bulk_runs WHERE state = 'running' AND wake_at <= now()::timestamptz(3)`;
    return due.map(({ id }) => id);
  };
  return {
    name: RUNS,
    everyMs: 1000,
    dueKeys: dueRuns,
    async run(claim) {
      while (claim.carryOn && (await dueRuns()).includes(claim.key)) {
        const run = await db().bulkRun.findUniqueOrThrow({ where: { id: claim.key } });
        try {
          const kind = kinds.find(({ name }) => name === run.kind);
          if (!kind) throw new Error(`This instance does not know runs of the kind ${run.kind}.`);
          await kind.step({ ...run, save: (progress, client) => save(claim, progress, client) });
        } catch (error) {
          await noteFailure(claim, run.failures + 1, error);
        }
      }
    },
  };
}
