import { stopSignal } from "@/lib/background/stop";
import type { BackgroundWork } from "@/lib/background/work";
import { AppError, errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";
import type { BulkKind } from "./kind";
import { Lease, RENEW_EVERY_MS } from "./lease";
import { BULK_TASK, endBulkRun, wakeBulkRun } from "./runs";

const MAX_FAILURES = 10;
const KEEP_ENDED_MS = 30 * 24 * 3_600_000;

async function takeSteps(id: string, kinds: BulkKind[], lease: Lease): Promise<void> {
  while (!stopSignal().aborted) {
    const run = await db().bulkRun.findUniqueOrThrow({ where: { id } });
    if (run.state !== "running") return;
    const kind = kinds.find(({ name }) => name === run.kind);
    if (!kind) throw new Error(`This instance does not know bulk work of the kind ${run.kind}.`);
    const { carryOn } = await kind.step({
      ...run,
      save: (progress, client) => lease.save(progress, client ?? db()),
    });
    if (!carryOn) return;
  }
}

/** Works on a run until it ends or waits, or the process stops. Does nothing if another process has it. */
export async function advanceBulkRun(id: string, kinds: BulkKind[]): Promise<void> {
  const lease = new Lease(id);
  if (!(await lease.take())) return;
  // A renewal that fails shows at the next save, if the lease is lost because of it.
  const renewals = setInterval(() => lease.renew().catch(() => {}), RENEW_EVERY_MS);
  try {
    await takeSteps(id, kinds, lease);
  } catch (error) {
    log().warn({ bulkRun: id, cause: errorMessage(error) }, "a bulk step failed");
    if (error instanceof AppError) await endBulkRun(id, "failed", error.message);
    else if ((await lease.noteFailure()) >= MAX_FAILURES) {
      await endBulkRun(id, "failed", "It failed again and again. The server's log has the cause.");
    }
  } finally {
    clearInterval(renewals);
    await lease.release();
  }
  const { state, wakeAt } = await db().bulkRun.findUniqueOrThrow({ where: { id } });
  if (state === "running") await wakeBulkRun(id, wakeAt);
}

async function resumeAbandonedRuns(): Promise<void> {
  const abandoned = await db().$queryRaw<{ id: string }[]>`
    SELECT id FROM bulk_runs
    WHERE state = 'running' AND wake_at <= now() AND (lease_until IS NULL OR lease_until < now())`;
  for (const { id } of abandoned) await wakeBulkRun(id);
}

async function forgetOldRuns(): Promise<void> {
  await db().bulkRun.deleteMany({ where: { finishedAt: { lt: new Date(Date.now() - KEEP_ENDED_MS) } } });
}

export function bulkWork(kinds: BulkKind[]): BackgroundWork {
  return {
    tasks: { [BULK_TASK]: (payload) => advanceBulkRun((payload as { id: string }).id, kinds) },
    sweeps: [
      { name: "bulk-resume", everyMs: 3_000, run: resumeAbandonedRuns },
      { name: "bulk-forget", everyMs: 3_600_000, run: forgetOldRuns },
    ],
  };
}
