import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";
import { outcomeOf } from "@/lib/ingest/arrival";
import { queues } from "@/lib/ingest/queues";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { PollResult } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import type { ApiAccess } from "./api-access";
import { callProvider } from "./call-provider";
import { giveUp, notePoll, stopPolling } from "./schedule";

type Finished = Extract<PollResult, { finished: true }>;

const ALREADY_REPORTED =
  "The job has finished, but its event came long ago and retention has since removed it. It is not stored or forwarded twice.";

function readJob(sourceId: number, jobId: string) {
  return db().job.findUnique({
    where: { sourceId_jobId: { sourceId, jobId } },
    select: { kind: true, model: true, outcome: true, overflow: true, eventKey: true, erasedAt: true },
  });
}

async function store(source: Source, { event, body, costFinal }: Finished): Promise<void> {
  const { jobId } = event;
  // Read only now, since the webhook may have come while the provider was answering.
  const job = await readJob(source.id, jobId);
  const isReceipt = job?.overflow && !job.erasedAt && job.outcome === outcomeOf(event, source);
  const dedupeKey = (isReceipt && job.eventKey) || event.dedupeKey;
  // The body comes first: the held forward goes as soon as the store clears the overflow.
  if (isReceipt) {
    await db().event.updateMany({
      where: { sourceId: source.id, dedupeKey },
      data: { pollBody: new Uint8Array(body) },
    });
  }
  const verdict = await queues.arrivals.add({
    source,
    poll: { body, at: new Date() },
    reading: { ok: true, event: { ...event, dedupeKey, costUsd: costFinal ? event.costUsd : null } },
  });
  if (verdict === "accepted") {
    log().info(
      { source: source.slug, jobId, outcome: outcomeOf(event, source), rawEvent: event.rawEvent },
      "polled",
    );
  }

  if ((await readJob(source.id, jobId))?.outcome === "pending")
    await giveUp(source.id, jobId, ALREADY_REPORTED);
  else if (costFinal) await stopPolling(source.id, jobId);
}

/**
 * Reads a job from its provider, stores its event if it has finished, and plans the next poll if there is
 * more to learn. The caller has reserved the call. A poll that a person asked for does not use up the job's limit.
 */
export async function pollJob(
  access: ApiAccess,
  jobId: string,
  { scheduled }: { scheduled: boolean },
): Promise<PollResult | ProviderApiError> {
  const { source, api, connection } = access;
  const job = await readJob(source.id, jobId);
  const ref = { jobId, kind: job?.kind ?? null, model: job?.model ?? null };
  const obstacle = job ? api.whyNotPollable(ref) : "The job has been removed.";
  if (obstacle) {
    if (scheduled) await giveUp(source.id, jobId, obstacle);
    return new ProviderApiError("refused", obstacle);
  }

  const result = await callProvider(access, "reads", () => api.poll(connection, ref));
  const finished = !(result instanceof ProviderApiError) && result.finished ? result : null;
  if (finished) await store(source, finished);
  if (!finished?.costFinal) await notePoll(source.id, jobId, result, scheduled);
  return result;
}
