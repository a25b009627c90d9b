import { randomUUID } from "node:crypto";
import { db } from "@/lib/db/client";

export interface Ending {
  source: string;
  jobId: string;
  model: string;
  outcome: string;
  via: "webhook" | "poll";
  /** When its outcome arrived. */
  at: number;
  createdAt: number;
  /** By the provider's clock. */
  endedAt: number;
  seconds: number;
  category: string;
  costUsd: number;
  test: boolean;
}

export const times = <Item>(count: number, make: (index: number) => Item) =>
  Array.from({ length: count }, (_, index) => make(index));

/** Writes jobs as they stand once they have ended, over any that have the same ids. */
export async function endJobs(endings: Partial<Ending>[]): Promise<void> {
  const rows = endings.map(({ at = Date.now(), createdAt = at, endedAt, seconds, category, ...rest }) => ({
    source: "sume",
    jobId: randomUUID(),
    outcome: "completed",
    via: "webhook",
    test: false,
    ...rest,
    error: rest.outcome === "failed" ? { message: "It failed", category } : undefined,
    at: new Date(at),
    createdAt: new Date(createdAt),
    endedAt: endedAt && new Date(endedAt),
    submittedAt: seconds === undefined ? undefined : new Date((endedAt ?? at) - Math.round(seconds * 1000)),
  }));
  await db().$executeRaw`
    INSERT INTO jobs (source_id, job_id, created_at, updated_at, model, outcome, via, test, error, cost_usd,
      submitted_at, ended_at, outcome_arrived_at)
    SELECT (SELECT id FROM sources WHERE slug = source), "jobId", "createdAt", at, model, outcome, via, test, error,
      "costUsd", "submittedAt", "endedAt", at
    FROM json_to_recordset(${JSON.stringify(rows)}::json) AS (source text, "jobId" text, "createdAt" timestamptz,
      at timestamptz, model text, outcome text, via text, test boolean, error jsonb, "costUsd" numeric,
      "submittedAt" timestamptz, "endedAt" timestamptz)
    ON CONFLICT (source_id, job_id) DO UPDATE
    SET (model, outcome, error, cost_usd, submitted_at, ended_at, outcome_arrived_at) = (EXCLUDED.model,
      EXCLUDED.outcome, EXCLUDED.error, EXCLUDED.cost_usd, EXCLUDED.submitted_at, EXCLUDED.ended_at,
      EXCLUDED.outcome_arrived_at)`;
}

export async function clearEndings(): Promise<void> {
  const { job, endingChange, recentEnding, usualEnding, modelCounter, alert, alertChannel, dismissal } = db();
  for (const table of [
    job,
    endingChange,
    recentEnding,
    usualEnding,
    modelCounter,
    alert,
    alertChannel,
    dismissal,
  ]) {
    await (table as typeof job).deleteMany();
  }
}
