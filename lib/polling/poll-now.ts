import { AppError } from "@/lib/common/errors";
import type { Outcome } from "@/lib/common/words";
import { db } from "@/lib/db/client";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { PollResult } from "@/lib/providers/types";
import { requireApiAccess } from "./api-access";
import { reserveForPerson, toAppError } from "./call-provider";
import { type Expectation, expectJobs } from "./expect";
import { identify } from "./identify";
import { pollJob } from "./poll-job";
import type { PollReply } from "./schemas";

export function statusOf(result: PollResult): string {
  return result.finished ? result.event.rawEvent : result.status;
}

/** Reads a job from its provider because someone asked. An unknown id becomes an expected job, even with no key. */
export async function pollNow(wanted: Expectation): Promise<PollReply> {
  const { source, jobId } = wanted;
  const [job] = await expectJobs([await identify(wanted)]);
  const access = requireApiAccess(source);
  const obstacle = job && access.api.whyNotPollable(job);
  if (obstacle) throw new AppError("conflict", obstacle);

  await reserveForPerson(access, "reads");
  const result = await pollJob(access, jobId);
  if (result instanceof ProviderApiError) throw toAppError(result);
  const { outcome } = await db().job.findUniqueOrThrow({
    where: { sourceId_jobId: { sourceId: source.id, jobId } },
    select: { outcome: true },
  });
  return {
    source: source.slug,
    jobId,
    finished: result.finished,
    status: statusOf(result),
    outcome: outcome as Outcome,
  };
}
