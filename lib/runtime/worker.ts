import { setMaxListeners } from "node:events";
import { alertWork } from "@/lib/alerts/work";
import { signalStop } from "@/lib/background/stop";
import type { BackgroundWork } from "@/lib/background/work";
import { bulkWork } from "@/lib/bulk/work";
import { recoveryKind } from "@/lib/deliveries/recovery/bulk";
import { resendDeadKind } from "@/lib/forwarding/resend-dead";
import { forwardingWork } from "@/lib/forwarding/work";
import { retryClaimSweep } from "@/lib/ingest/retry-claims";
import { historyWork } from "@/lib/jobs/work";
import { pollingWork } from "@/lib/polling/work";
import { providerKind } from "@/lib/redelivery/bulk-provider";
import { resendKind } from "@/lib/redelivery/bulk-resend";
import { retentionWork } from "@/lib/retention/work";
import { keepSweeping } from "./sweeps";
import { keepRunningTasks, spentTaskSweep } from "./task-runner";

const BACKGROUND_WORK: BackgroundWork[] = [
  forwardingWork,
  pollingWork,
  bulkWork([providerKind, resendKind, resendDeadKind, recoveryKind]),
  alertWork,
  { tasks: {}, sweeps: [retryClaimSweep] },
  historyWork,
  retentionWork,
];

/** Starts every feature's tasks and sweeps, and returns the way to stop them. */
export async function startWorker(databaseUrl: string): Promise<() => Promise<void>> {
  const stopping = new AbortController();
  setMaxListeners(0, stopping.signal);
  for (const work of BACKGROUND_WORK) await work.onStart?.();

  const tasks = Object.assign({}, ...BACKGROUND_WORK.map((work) => work.tasks));
  const sweeps = [spentTaskSweep(databaseUrl), ...BACKGROUND_WORK.flatMap((work) => work.sweeps)];
  const running = [
    keepRunningTasks(tasks, databaseUrl, stopping.signal),
    ...sweeps.map((sweep) => keepSweeping(sweep, stopping.signal)),
  ];

  return async () => {
    signalStop();
    stopping.abort();
    await Promise.all(running);
    await Promise.all(BACKGROUND_WORK.map((work) => work.onStop?.()));
  };
}
