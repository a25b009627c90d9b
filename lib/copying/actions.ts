import { noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { settings } from "@/lib/common/settings";
import { db } from "@/lib/db/client";
import { queueFilesOf, wakeCopiers } from "@/lib/files/queue";
import { requireJob } from "@/lib/jobs/detail";
import type { Job } from "@/lib/jobs/schemas";

export function requireCopying(): void {
  if (!settings().store) throw new AppError("conflict", "Copying is off, since LANDFALL_FILES is off.");
}

/** Copies a job's outputs that have no file, and tries those again that failed. */
export async function copyFiles(slug: string, jobId: string): Promise<Job> {
  const { source, job } = await requireJob(slug, jobId);
  requireCopying();
  if (!source.copyFiles)
    throw new AppError("conflict", `The source ${source.slug} is set not to copy files.`);
  if (job.test || job.erasedAt)
    throw new AppError("conflict", "The files of a test job or an erased job are not copied.");
  if (job.outputs.every(({ file }) => file && file.state !== "failed" && !file.retryAt)) noteNoChange();
  await db().$transaction((client) => queueFilesOf(client, [{ sourceId: source.id, jobId }]));
  wakeCopiers();
  return (await requireJob(slug, jobId)).job;
}

/** For links that have leaked. The old ones stop working at once. */
export async function replaceLinks(slug: string, jobId: string): Promise<Job> {
  const { source } = await requireJob(slug, jobId);
  const replaced = await db().$executeRaw`
    UPDATE files SET secret = new_file_secret() WHERE source_id = ${source.id} AND job_id = ${jobId} AND state <> 'removed'`;
  if (replaced === 0) noteNoChange();
  return (await requireJob(slug, jobId)).job;
}
