import { setTimeout as sleep } from "node:timers/promises";
import { subDays } from "date-fns/subDays";
import { subMinutes } from "date-fns/subMinutes";
import { db } from "@/lib/db/client";
import { queueFilesOf, wakeCopiers } from "@/lib/files/queue";
import { updateSource } from "@/lib/sources/update";
import { deliverAt } from "./history";
import { SLUGS, type Slug, type Stage } from "./stage";
import { completedAt, type Model } from "./workload";

/** Drawing every picture of the history would take a minute. The older jobs are for the user to copy in bulk. */
const JOBS_WITH_FILES = 120;
/** OpenRouter's links have expired by the next day, and a clip takes no drawing. */
const DAYS_OF_VIDEOS = 7;
const HURRY_LIMIT_MS = 20_000;

async function jobWhoseFileAnswers(
  stage: Stage,
  slug: Slug,
  model: Model,
  status: number,
  minutesAgo: number,
) {
  const simulator = stage.simulators[slug];
  const at = subMinutes(new Date(), minutesAgo);
  const job = simulator.createJob(completedAt(model, at));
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
  const videos = await db().job.findMany({
    where: {
      kind: "video",
      outcome: "completed",
      createdAt: { gt: subDays(new Date(), DAYS_OF_VIDEOS), lt: newest.at(-1)?.createdAt },
    },
  });
  await jobWhoseFileAnswers(stage, "sume", "gpt-image-2", 503, 10);
  await hurryUntilLost(
    await jobWhoseFileAnswers(stage, "replicate", "black-forest-labs/flux-schnell", 404, 19),
  );
  await db().$transaction((client) => queueFilesOf(client, [...newest, ...videos]));
  wakeCopiers();
}
