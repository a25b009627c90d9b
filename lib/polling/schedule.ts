import { db } from "@/lib/db/client";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { PollResult } from "@/lib/providers/types";
import { isSourcesTrouble, nextDelay } from "./backoff";
import type { PollReason } from "./schemas";

/** For a finished job. One that is still awaited keeps its row. */
export async function stopPolling(sourceId: number, jobId: string): Promise<void> {
  await db().poll.deleteMany({ where: { sourceId, jobId, overdueAt: null } });
}

/** An awaited job is shown as given up; a finished one just goes without its details. */
export async function giveUp(sourceId: number, jobId: string, why: string): Promise<void> {
  await db().poll.updateMany({
    where: { sourceId, jobId, overdueAt: { not: null } },
    data: { givenUpAt: new Date(), dueAt: null, lastError: why },
  });
  await stopPolling(sourceId, jobId);
}

/** Only the cost is still to come. The job is locked first, as by all who add to `polls`. */
async function awaitCost(sourceId: number, jobId: string): Promise<void> {
  await db().$executeRaw`
    INSERT INTO polls (source_id, job_id, reason, due_at)
    SELECT source_id, job_id, 'details', now() + interval '2 s' FROM jobs
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND outcome <> 'pending' FOR SHARE
    ON CONFLICT (source_id, job_id) DO UPDATE SET reason = 'details'`;
}

/** Records a poll that left something to learn, and after a scheduled one sets the time of the next. */
export async function notePoll(
  sourceId: number,
  jobId: string,
  result: PollResult | ProviderApiError,
  scheduled: boolean,
): Promise<void> {
  const error = result instanceof ProviderApiError ? result : null;
  if ("event" in result) await awaitCost(sourceId, jobId);
  const poll = await db().poll.findUnique({ where: { sourceId_jobId: { sourceId, jobId } } });
  if (!poll) return;

  const reason = poll.reason as PollReason;
  const counts = scheduled && !(error && isSourcesTrouble(error));
  const polls = poll.attempts + Number(counts);
  const isRefusal = error?.failure === "not_found" || error?.failure === "refused";
  const delay = counts
    ? nextDelay({
        reason,
        polls,
        refusedAgain: isRefusal && poll.lastError === error?.message,
        retryAfterSeconds: "event" in result ? null : result.retryAfterSeconds,
      })
    : 0;
  const lastStatus = "finished" in result && !result.finished ? result.status : null;

  await db().$executeRaw`
    UPDATE polls SET attempts = ${polls}, last_poll_at = now(), last_error = ${error?.message ?? null},
      last_status = coalesce(${lastStatus}, last_status),
      due_at = CASE WHEN ${counts} AND given_up_at IS NULL
        THEN now() + ${delay ?? 0}::float * interval '1 s' ELSE due_at END
    WHERE source_id = ${sourceId} AND job_id = ${jobId} AND reason = ${reason}`;

  if (delay === null) {
    await giveUp(sourceId, jobId, error?.message ?? `It was still unfinished after ${polls} polls.`);
  }
}
