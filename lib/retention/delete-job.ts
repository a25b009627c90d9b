import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { requireJob } from "@/lib/jobs/detail";
import { removeJobs } from "./remove-jobs";

/** Deletes a job that was only ever expected. Deliveries that name it stay, and count again if it comes. */
export async function deleteJob(slug: string, jobId: string): Promise<{ source: string; jobId: string }> {
  const { source } = await requireJob(slug, jobId);
  const key = { sourceId: source.id, jobId };
  await db().$transaction(async (client) => {
    const [job] = await client.$queryRaw<{ hasEvent: boolean; retries: number }[]>`
      SELECT event_key IS NOT NULL AS "hasEvent", retries FROM jobs
      WHERE source_id = ${source.id} AND job_id = ${jobId} FOR UPDATE`;
    if (!job) throw new AppError("not_found", "The job has already been removed.");
    if (job.hasEvent) {
      throw new AppError(
        "conflict",
        "This job has an event, so it cannot be deleted. Erase its content instead.",
      );
    }
    await removeJobs(client, [key]);
    if (job.retries === 0) return;
    await client.retryClaim.upsert({
      where: { sourceId_jobId: key },
      create: { ...key, count: job.retries },
      update: { count: { increment: job.retries } },
    });
  });
  return { source: source.slug, jobId };
}
