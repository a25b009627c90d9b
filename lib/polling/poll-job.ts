import { log } from "@/lib/common/log";
import { db } from "@/lib/db/client";
import { resendWithReceipt } from "@/lib/forwarding/receipt-wait";
import { type Arrival, outcomeOf } from "@/lib/ingest/arrival";
import { queues } from "@/lib/ingest/queues";
import { storeArrivals } from "@/lib/ingest/store";
import { ProviderApiError } from "@/lib/providers/api-error";
import type { PollResult } from "@/lib/providers/types";
import type { Source } from "@/lib/sources/source";
import type { ApiAccess } from "./api-access";
import { callProvider } from "./call-provider";
import { statedQuery } from "./missed/addressee";
import { findingOf, NotPollable, type Polled } from "./policy";
import { giveUp, pollAgainSoon, stopPolling } from "./schedule";

type Finished = Extract<PollResult, { finished: true }>;

const KEY_TAKEN = "The job has finished, but another job's event has its dedupe key, so nothing was stored.";

function readJob(sourceId: number, jobId: string) {
  return db().job.findUnique({
    where: { sourceId_jobId: { sourceId, jobId } },
    select: { kind: true, model: true, outcome: true },
  });
}

/** Keeps the reply with the job's event if that was an overflow, and then returns the event's dedupe key. */
async function keepAsReceipt(source: Source, { event, body }: Finished): Promise<string | undefined> {
  const [kept] = await db().$queryRaw<{ dedupeKey: string }[]>`
    UPDATE events SET poll_body = ${body} WHERE source_id = ${source.id} AND dedupe_key = (
      SELECT event_key FROM jobs AS job
      WHERE source_id = ${source.id} AND job_id = ${event.jobId} AND outcome = ${outcomeOf(event, source)}
        AND erased_at IS NULL AND (overflow OR EXISTS (
          SELECT FROM polls WHERE (source_id, job_id) = (job.source_id, job.job_id) AND reason = 'overflow'))
      FOR SHARE)
    RETURNING dedupe_key AS "dedupeKey"`;
  return kept?.dedupeKey;
}

async function store(source: Source, result: Finished): Promise<void> {
  const { event, body, costFinal } = result;
  const { jobId } = event;
  // The receipt comes first: the held forward goes as soon as the store clears the overflow.
  const overflowKey = await keepAsReceipt(source, result);
  const dedupeKey = overflowKey ?? event.dedupeKey;
  const arrival: Arrival = {
    source,
    poll: {
      body,
      at: new Date(),
      isCostPending: !costFinal,
      query: await statedQuery(result.webhookUrl, source),
    },
    reading: { ok: true, event: { ...event, dedupeKey, costUsd: costFinal ? event.costUsd : null } },
  };
  const [verdict] = overflowKey
    ? await resendWithReceipt(source.id, jobId, overflowKey, (client) => storeArrivals([arrival], client))
    : [await queues.arrivals.add(arrival)];
  // An overflowed webhook may have slipped in between the two.
  if (verdict === "duplicate" && !overflowKey) await keepAsReceipt(source, result);
  if (verdict === "accepted") {
    log().info(
      { source: source.slug, jobId, outcome: outcomeOf(event, source), rawEvent: event.rawEvent },
      "polled",
    );
  }

  const isStuck = verdict === "duplicate" && (await readJob(source.id, jobId))?.outcome === "pending";
  if (isStuck) await giveUp(source.id, jobId, KEY_TAKEN);
  else await (costFinal ? stopPolling : pollAgainSoon)(source.id, jobId);
}

/** Reads a job from its provider, and stores its event if it has finished. The caller has reserved the call. */
export async function readAndStore(access: ApiAccess, jobId: string): Promise<Polled> {
  const { source, api, connection } = access;
  const job = await readJob(source.id, jobId);
  const ref = { jobId, kind: job?.kind ?? null, model: job?.model ?? null };
  const obstacle = job ? api.whyNotPollable(ref) : "The job has been removed.";
  if (obstacle) return new NotPollable(obstacle);

  const polled = await callProvider(access, "reads", () => api.poll(connection, ref));
  if (!(polled instanceof ProviderApiError) && polled.finished) await store(source, polled);
  return polled;
}

/** A poll that a person asked for. It shows on the job's page, but leaves the job's schedule as it is. */
export async function pollJob(access: ApiAccess, jobId: string): Promise<Polled> {
  const polled = await readAndStore(access, jobId);
  if (polled instanceof NotPollable) return polled;
  await db().poll.updateMany({
    where: { sourceId: access.source.id, jobId, givenUpAt: null },
    data: { lastPollAt: new Date(), ...findingOf(polled) },
  });
  return polled;
}
