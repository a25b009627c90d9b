import { setTimeout as sleep } from "node:timers/promises";
import { subDays } from "date-fns/subDays";
import { db } from "@/lib/db/client";
import type { JobKey } from "@/lib/db/job-keys";
import { queueFilesOf, wakeCopiers } from "@/lib/files/queue";
import { updateSource } from "@/lib/sources/update";
import { SLUGS, type Stage } from "./stage";
import { waitUntil } from "./wait";

const JOBS_AT_ONCE = 100;
/** Between batches, which leaves the processor to the pages. */
const REST_MS = 700;
/** After a week, a lost file no longer needs attention. */
const LOSS_DAYS_AGO = 8;

/** Really copies the jobs' files, and then moves each copy back to just after its job's outcome arrived. */
async function copyFilesOf(jobs: JobKey[]): Promise<void> {
  const ids = jobs.map(({ jobId }) => jobId);
  await db().$transaction((client) => queueFilesOf(client, jobs));
  await waitUntil(async () => {
    // A file counts as lost only after several tries, which the demo does not wait for.
    await db().$executeRaw`
      UPDATE files SET due_at = now() WHERE job_id = ANY (${ids}) AND state = 'waiting' AND due_at > now()`;
    wakeCopiers();
    return (await db().file.count({ where: { jobId: { in: ids }, state: "waiting" } })) === 0;
  });
  await db().$executeRaw`
    UPDATE files SET queued_at = arrival.at, deadline = arrival.at + interval '1 day', due_at = NULL,
      kept_at = CASE WHEN state = 'kept' THEN arrival.at + (0.3 + random()) * interval '1 s' END
    FROM (
      SELECT events.source_id, events.job_id, max(coalesce(recovered_at, events.received_at)) AS at
      FROM jobs JOIN events ON (events.source_id, events.dedupe_key) = (jobs.source_id, outcome_key)
        LEFT JOIN deliveries ON deliveries.id = delivery_id
      WHERE jobs.job_id = ANY (${ids}) GROUP BY 1, 2
    ) AS arrival
    WHERE (files.source_id, files.job_id) = (arrival.source_id, arrival.job_id) AND state IN ('kept', 'failed')`;
}

/** Newest first. */
const jobsWithoutFiles = () => db().$queryRaw<JobKey[]>`
  SELECT source_id AS "sourceId", job_id AS "jobId" FROM jobs
  WHERE outputs IS NOT NULL AND NOT EXISTS (SELECT FROM files WHERE (source_id, job_id) = (jobs.source_id, jobs.job_id))
  ORDER BY created_at DESC`;

export async function copyNewestFiles(): Promise<void> {
  for (const slug of SLUGS) await updateSource(slug, { copyFiles: true });
  await copyFilesOf((await jobsWithoutFiles()).slice(0, JOBS_AT_ONCE));
}

/** Goes on after the demo has opened. One file turns out to be gone from its host. */
export async function copyOlderFiles(
  { simulators: { replicate } }: Stage,
  signal: AbortSignal,
): Promise<void> {
  const longAgo = subDays(new Date(), LOSS_DAYS_AGO);
  const unlucky = [...replicate.jobs.values()].findLast(
    ({ ending, createdAt, query }) => ending === "completed" && createdAt < longAgo && query,
  );
  if (unlucky) replicate.fail(404, { path: new RegExp(new URL(replicate.mediaUrl(unlucky)).pathname) });

  const jobs = await jobsWithoutFiles();
  while (jobs.length > 0 && !signal.aborted) {
    await copyFilesOf(jobs.splice(0, JOBS_AT_ONCE));
    await sleep(REST_MS);
  }
}
