import { db, type Queryable } from "@/lib/db/client";

interface EnqueueOptions {
  /** Replaces a waiting task with the same key; one that is running does not block it. */
  key: string;
  runAt?: Date;
  client?: Queryable;
}

/** A task gets one attempt: its feature's sweep decides whether to try again. */
export async function enqueue(task: string, payload: object, options: EnqueueOptions): Promise<void> {
  await (options.client ?? db()).$executeRaw`
    SELECT graphile_worker.add_job(
      ${task}::text, ${JSON.stringify(payload)}::json,
      run_at := ${options.runAt ?? null}::timestamptz, max_attempts := 1, job_key := ${options.key}::text)`;
}
