import { stopSignal } from "@/lib/background/stop";
import { db } from "@/lib/db/client";
import { allSources, requireSourceById } from "@/lib/sources/cache";
import { apiAccess } from "./api-access";
import { backfillDetails } from "./backfill";
import { reserve } from "./budget";
import { Lanes } from "./lanes";
import { pollJob } from "./poll-job";
import { claimPoll, releasePoll } from "./schedule";
import { POLL_REASONS } from "./schemas";

export const pollLanes = new Lanes("Polling", 6);

/** Polls until nothing is due or the budget is spent. Each poll that starts opens another lane, up to the limit. */
async function drain(sourceId: number): Promise<void> {
  while (!stopSignal().aborted) {
    const access = apiAccess(await requireSourceById(sourceId));
    const poll = access && (await claimPoll(sourceId));
    if (!access || !poll) return;
    if ((await reserve(access, "reads", poll.reason === "details" ? "fill" : "overdue")) > 0) {
      return releasePoll(sourceId, poll.jobId);
    }
    pollLanes.start(sourceId, () => drain(sourceId));
    await pollJob(access, poll.jobId, { scheduled: true });
  }
}

/** A source with no key is passed over: its polls stay due until it has one. */
export async function startDuePolls(): Promise<void> {
  const sourcesWithKey = (await allSources()).flatMap((source) => apiAccess(source) ?? []);
  await backfillDetails(sourcesWithKey);
  const sourceIds = sourcesWithKey.map(({ source }) => source.id);
  if (sourceIds.length === 0) return;
  const due = await db().$queryRaw<{ id: number }[]>`
    SELECT DISTINCT source.id
    FROM unnest(${sourceIds}::int[]) AS source (id), unnest(${[...POLL_REASONS]}::text[]) AS wanted (reason),
    LATERAL (
      SELECT FROM polls WHERE source_id = source.id AND reason = wanted.reason AND due_at <= now()
      ORDER BY due_at LIMIT 1
    ) AS due`;
  for (const { id } of due) pollLanes.start(id, () => drain(id));
}
