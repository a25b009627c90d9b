import { noteChange, noteNoChange } from "@/lib/auth/audit-notes";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import { firstDeliveryIdAt } from "@/lib/ingest/delivery-id";
import { type ApiAccess, apiAccess, requireApiAccess } from "@/lib/polling/api-access";
import type { Budget } from "@/lib/polling/budget";
import { callProvider, reserveForPerson, toAppError } from "@/lib/polling/call-provider";
import { type Expectation, expectJobs, expectJobsIn } from "@/lib/polling/expect";
import { identify } from "@/lib/polling/identify";
import { pollJob } from "@/lib/polling/poll-job";
import { statusOf } from "@/lib/polling/poll-now";
import type { ExpectedJob } from "@/lib/polling/schemas";
import { ProviderApiError, type ProviderFailure } from "@/lib/providers/api-error";
import { redeliveriesOf } from "./list";
import type { Redelivery, RedeliveryStatus } from "./schemas";

const DOUBLE_CLICK_MS = 2_000;
const STILL_WAITING_MS = 10_000;
/** A delivery that comes later than this is not taken for the answer. */
const ANSWER_WITHIN_MS = 3_600_000;

interface Answer {
  status: RedeliveryStatus;
  message: string | null;
  failure?: ProviderFailure;
}

export const budgetFor = ({ api }: ApiAccess): Budget => (api.redeliver ? "writes" : "reads");

/** A request that went wrong may be made again at once, since its cause may have been mended. */
function isRepeatOf({ state, requestedAt }: Redelivery, job: ExpectedJob, askedAt: number): boolean {
  const age = askedAt - Date.parse(requestedAt);
  if (state === "requested") return age < STILL_WAITING_MS;
  return (state === "arrived" || state === "polled") && job.outcome !== "pending" && age < DOUBLE_CLICK_MS;
}

/** Records the request under the job's lock, so that of two at once, on any instances, only one is new. */
async function record(access: ApiAccess, wanted: Expectation, requestedBy: string) {
  const askedAt = Date.now();
  const key = { sourceId: access.source.id, jobId: wanted.jobId };
  const identified = await identify(wanted);
  return db().$transaction(async (client) => {
    const job = (await expectJobsIn(client, [identified]))[0] as ExpectedJob;
    const [latest] = await redeliveriesOf(key.sourceId, key.jobId, { limit: 1 }, client);
    if (latest && isRepeatOf(latest, job, askedAt)) return { id: latest.id, job, isNew: false };

    const requestedAt = new Date();
    const fromId = firstDeliveryIdAt(requestedAt);
    // One delivery answers one request.
    await client.redelivery.updateMany({
      where: { ...key, untilId: { gt: fromId } },
      data: { untilId: fromId },
    });
    const { id } = await client.redelivery.create({
      data: {
        ...key,
        requestedAt,
        requestedBy,
        method: access.api.redeliver ? "redeliver" : "poll",
        status: "asking",
        fromId,
        untilId: firstDeliveryIdAt(new Date(requestedAt.getTime() + ANSWER_WITHIN_MS)),
      },
    });
    return { id: Number(id), job, isNew: true };
  });
}

async function ask(access: ApiAccess, job: ExpectedJob): Promise<Answer | ProviderApiError> {
  const { api, connection, source } = access;
  if (api.redeliver) {
    const error = await callProvider(access, "writes", async () => api.redeliver?.(connection, job));
    return error ?? { status: "asked", message: null };
  }
  const result = await pollJob(access, job.jobId);
  if (result instanceof ProviderApiError) return result;
  const found = `${result.finished ? "It has finished" : "It has not finished"}: ${statusOf(result)}.`;
  const message = `${source.provider.label} cannot send a webhook again, so Landfall read the job from its API. ${found}`;
  return { status: "polled", message };
}

/**
 * Asks the provider for a job's event again, or polls where it has no way to send one. `makeRoom` reserves
 * the call, and is skipped for a repeat. A failure is kept in the job's history, and returned.
 */
export async function requestRedelivery(
  access: ApiAccess,
  wanted: Expectation,
  { requestedBy, makeRoom }: { requestedBy: string; makeRoom?: () => Promise<void> },
): Promise<{ id: number; error?: ProviderApiError }> {
  const { id, job, isNew } = await record(access, wanted, requestedBy);
  if (!isNew) {
    noteNoChange();
    return { id };
  }
  noteChange("Recorded a request to redeliver");
  const save = (data: Answer) => db().redelivery.updateMany({ where: { id }, data });

  await makeRoom?.().catch(async (error) => {
    if (error instanceof AppError) await save({ status: "failed", message: error.message });
    throw error;
  });
  const answer = await ask(access, job);
  const error = answer instanceof ProviderApiError ? answer : undefined;
  await save(
    answer instanceof ProviderApiError
      ? { status: "failed", message: answer.message, failure: answer.failure }
      : answer,
  );
  return { id, error };
}

/** Redeliver for one job, while a person waits. An unknown id becomes an expected job, even with no key. */
export async function redeliver(wanted: Expectation, requestedBy: string): Promise<Redelivery> {
  if (!apiAccess(wanted.source)) await expectJobs([await identify(wanted)]);
  const access = requireApiAccess(wanted.source);
  const makeRoom = () => reserveForPerson(access, budgetFor(access));
  const { id, error } = await requestRedelivery(access, wanted, { requestedBy, makeRoom });
  if (error) throw toAppError(error);
  const [redelivery] = await redeliveriesOf(wanted.source.id, wanted.jobId, { limit: 1, before: id + 1 });
  return redelivery as Redelivery;
}
