import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { forwardBody } from "@/lib/forwarding/body";
import { readEvents } from "@/lib/forwarding/feed-entries";
import { providerBody } from "@/lib/forwarding/stored-event";
import { requireSource } from "@/lib/sources/cache";
import { readJobs } from "./list";

/** The forward of a job's outcome as a resend would make it, whether or not any destination takes it. */
export async function presentForward(slug: string, jobId: string) {
  const source = await requireSource(slug);
  const key = { sourceId: source.id, jobId };
  const job = await db().job.findUnique({
    where: { sourceId_jobId: key },
    select: { outcomeKey: true, erasedAt: true },
  });
  if (job?.erasedAt) throw new AppError("gone", "This job was erased, so there is nothing to send.");
  if (job && !job.outcomeKey) {
    const isGivenUp = (await readJobs([key]))[0]?.watch === "given_up";
    const cause = isGivenUp ? "Landfall gave up waiting for this job" : "This job has not finished";
    throw new AppError("conflict", `${cause}, so there is no outcome to send.`);
  }
  const [event] = (await readEvents(job?.outcomeKey ? [{ ...key, eventKey: job.outcomeKey }] : [])).values();
  if (!event) {
    const missing = `The source ${source.slug} has no job ${JSON.stringify(jobId)}`;
    throw new AppError("not_found", `${missing}. If it is an old one, retention may have pruned it.`);
  }
  return { webhookId: event.webhookId, body: forwardBody(event, source, await providerBody(event)) };
}
