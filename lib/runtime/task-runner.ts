import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { Logger, makeWorkerUtils, run, type TaskList } from "graphile-worker";
import type { Sweep } from "@/lib/background/work";
import { log } from "@/lib/common/log";
import { openPool } from "@/lib/db/connection";

/** Tasks mostly wait on HTTP, and reach our tables through their own pool, so many share few connections. */
const CONCURRENCY = 24;
const POOL_SIZE = 3;
const POLL_INTERVAL_MS = 2000;
const RESTART_DELAY_MS = 1000;
const REPEAT_COMPLAINT_MS = 10_000;

/**
 * Only the first line is kept: the rest, and the metadata, hold stacks and whole payloads. Its warnings are advice
 * on options that are chosen here, which a user cannot act on.
 */
function quietLogger(): Logger {
  let complainedAt = 0;
  return new Logger(() => (level, text) => {
    const message = text.split("\n", 1)[0];
    const isTrouble = level === "error";
    if (!isTrouble || Date.now() - complainedAt < REPEAT_COMPLAINT_MS)
      return log().debug(`Worker: ${message}`);
    complainedAt = Date.now();
    log().warn(`Worker: ${message}`);
  });
}

/** Runs graphile-worker until `signal` aborts. It gives up on some database failures, and is then started anew. */
export async function keepRunningTasks(taskList: TaskList, databaseUrl: string, signal: AbortSignal) {
  const logger = quietLogger();
  const pgPool = openPool(databaseUrl, POOL_SIZE);
  const runners = new Set<Promise<void>>();
  while (!signal.aborted) {
    try {
      const runner = await run({
        pgPool,
        taskList,
        parsedCronItems: [],
        concurrency: CONCURRENCY,
        pollInterval: POLL_INTERVAL_MS,
        noPreparedStatements: true,
        noHandleSignals: true,
        logger,
        // Unbatched, a failure to record a finished task is an unhandled rejection.
        preset: { worker: { completeJobBatchDelay: 0, failJobBatchDelay: 0 } },
      });
      const ended: Promise<void> = runner.promise.catch(() => {}).finally(() => void runners.delete(ended));
      runners.add(ended);
      // One that has given up still waits for its long tasks, which its successor must not.
      await once(runner.events, "pool:gracefulShutdown", { signal }).catch(
        () => void runner.stop().catch(() => {}),
      );
    } catch (error) {
      logger.error(String(error));
    }
    await sleep(RESTART_DELAY_MS, undefined, { signal }).catch(() => {});
  }
  await Promise.all(runners);
  await pgPool.end();
}

/** graphile-worker keeps a task that has used up its attempts for ever. Ours are only wake-up calls. */
export function spentTaskSweep(databaseUrl: string): Sweep {
  return {
    name: "spent-tasks",
    everyMs: 3_600_000,
    async run() {
      const pgPool = openPool(databaseUrl, 1);
      try {
        const utils = await makeWorkerUtils({ pgPool, noPreparedStatements: true, logger: quietLogger() });
        await utils.cleanup({ tasks: ["DELETE_PERMAFAILED_JOBS"] }).finally(() => utils.release());
      } finally {
        await pgPool.end();
      }
    },
  };
}
