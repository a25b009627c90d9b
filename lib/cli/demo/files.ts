import { setTimeout as sleep } from "node:timers/promises";
import { subMinutes } from "date-fns/subMinutes";
import { db } from "@/lib/db/client";
import { queueFilesOf, wakeCopiers } from "@/lib/files/queue";
import { updateSource } from "@/lib/sources/update";
import { deliverAt } from "./history";
import { SLUGS, type Slug, type Stage } from "./stage";

/** Drawing every picture of the history would take a minute. The older jobs are for the user to copy in bulk. */
const JOBS_WITH_FILES = 150;
const HURRY_LIMIT_MS = 20_000;

async function jobWhoseFileAnswers(stage: Stage, slug: Slug, status: number, minutesAgo: number) {
  const simulator = stage.simulators[slug];
  const at = subMinutes(new Date(), minutesAgo);
  const job = simulator.createJob({ ending: "completed", finishedAt: at });
  simulator.fail(status, { path: new RegExp(new URL(simulator.mediaUrl(job)).pathname) });
  await deliverAt(stage, slug, job, at);
  return job.id;
}

/** A file counts as lost only after several tries, which the demo does not wait for. */
async function hurryUntilLost(jobId: string): Promise<void> {
  const waiting = { jobId, state: "waiting" } as const;
  const deadline = Date.now() + HURRY_LIMIT_MS;
  while (Date.now() < deadline && (await db().file.count({ where: waiting })) > 0) {
    await db().file.updateMany({
      where: { ...waiting, dueAt: { gt: new Date() } },
      data: { dueAt: new Date() },
    });
    wakeCopiers();
    await sleep(50);
  }
}

/** One job has lost its file, another waits for a host that is down, and the newest ones get theirs. */
export async function startCopying(stage: Stage): Promise<void> {
  for (const slug of SLUGS) await updateSource(slug, { copyFiles: true });
  const newest = await db().job.findMany({ orderBy: { createdAt: "desc" }, take: JOBS_WITH_FILES });
  await jobWhoseFileAnswers(stage, "sume", 503, 10);
  await hurryUntilLost(await jobWhoseFileAnswers(stage, "replicate", 404, 19));
  await db().$transaction((client) => queueFilesOf(client, newest));
  wakeCopiers();
}
