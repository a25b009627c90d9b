import { db } from "@/lib/db/client";
import { queueFilesOf, wakeCopiers } from "@/lib/files/queue";
import type { Simulator } from "@/lib/simulators/simulator";
import { updateSource } from "@/lib/sources/update";
import { SLUGS, type Stage } from "./stage";

/** Drawing every picture of the history would take a minute. The older jobs are for the user to copy in bulk. */
const JOBS_WITH_FILES = 150;

async function finishWithFileAnswering(simulator: Simulator, status: number): Promise<void> {
  const job = simulator.createJob();
  simulator.fail(status, { path: new RegExp(new URL(simulator.mediaUrl(job)).pathname) });
  await simulator.finish(job);
}

/** The newest jobs get their files. One more loses its file, and another waits for a host that is down. */
export async function startCopying({ simulators }: Stage): Promise<void> {
  for (const slug of SLUGS) await updateSource(slug, { copyFiles: true });
  const newest = await db().job.findMany({ orderBy: { createdAt: "desc" }, take: JOBS_WITH_FILES });
  await db().$transaction((client) => queueFilesOf(client, newest));
  wakeCopiers();
  await finishWithFileAnswering(simulators.replicate, 404);
  await finishWithFileAnswering(simulators.sume, 503);
}
