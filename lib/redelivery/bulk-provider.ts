import type { BulkKind } from "@/lib/bulk/kind";
import { AppError } from "@/lib/common/errors";
import { isTestJobId } from "@/lib/ingest/test-events";
import { type ApiAccess, apiAccess } from "@/lib/polling/api-access";
import { reserve } from "@/lib/polling/budget";
import { expectJobs } from "@/lib/polling/expect";
import { identify } from "@/lib/polling/identify";
import { pollJob } from "@/lib/polling/poll-job";
import { sourceApiOf } from "@/lib/polling/views";
import { ProviderApiError } from "@/lib/providers/api-error";
import { requireSourceById } from "@/lib/sources/cache";
import { budgetFor, requestRedelivery } from "./redeliver";
import { type JobKey, nextTargets, type Targets } from "./targets";

type Action = "redeliver" | "poll";

/** A page is held until it is done, since polling a job can take it out of the filter. */
interface Cursor {
  waiting: JobKey[];
  nextPage: string | null;
}

const PAGE_SIZE = 50;
const CALLS_AT_ONCE = 4;
/** A new key ends a pause early, so a long one is looked at again. */
const MAX_WAIT_MS = 5_000;

/** Every further call would be refused too, so the run ends with the provider's words. */
async function stopIfKeyIsRefused({ source }: ApiAccess, calls: string): Promise<void> {
  const problem = (await sourceApiOf(source)).problems.find(
    (each) => each.calls === calls && each.pausedUntil,
  );
  if (problem?.failure === "unauthorized" || problem?.failure === "forbidden") {
    throw new AppError("provider_error", `${source.slug}: ${problem.message}`);
  }
}

async function call(action: Action, access: ApiAccess, jobId: string, requestedBy: string) {
  const wanted = { source: access.source, jobId };
  if (action === "redeliver") return (await requestRedelivery(access, wanted, { requestedBy })).error;
  await expectJobs([await identify(wanted)]);
  const result = await pollJob(access, jobId, { scheduled: false });
  return result instanceof ProviderApiError ? result : undefined;
}

/** Returns the job's tally, or the milliseconds after which to try it again. */
async function attempt(
  action: Action,
  { sourceId, jobId }: JobKey,
  requestedBy: string,
): Promise<string | number> {
  if (isTestJobId(jobId)) return "test_events";
  const source = await requireSourceById(sourceId);
  const access = apiAccess(source);
  if (!access) return source.provider.api ? "without_a_key" : "without_an_api";

  const budget = action === "poll" ? "reads" : budgetFor(access);
  const waitMs = await reserve(access, budget, "bulk");
  if (waitMs > 0) {
    await stopIfKeyIsRefused(access, budget);
    return waitMs;
  }
  const error = await call(action, access, jobId, requestedBy);
  if (error) return error.failure === "rate_limited" ? 1_000 : "failed";
  return budget === "writes" ? "requested" : "polled";
}

export const providerKind: BulkKind<{ action: Action; targets: Targets }, Cursor> = {
  name: "ask_provider",
  async step({ filter: { action, targets }, cursor, createdAt, requestedBy, save }) {
    let { waiting = [], nextPage = null } = cursor ?? {};
    if (waiting.length === 0) {
      const page = await nextTargets(targets, { cursor: nextPage, limit: PAGE_SIZE, asOf: createdAt });
      waiting = page.data;
      nextPage = page.nextCursor;
    }

    const tallies: Record<string, number> = {};
    const putOff: JobKey[] = [];
    let waitMs = 0;
    await Promise.all(
      waiting.slice(0, CALLS_AT_ONCE).map(async (job) => {
        const result = await attempt(action, job, requestedBy);
        if (typeof result === "string") {
          tallies[result] = (tallies[result] ?? 0) + 1;
        } else {
          putOff.push(job);
          waitMs = Math.max(waitMs, Math.min(result, MAX_WAIT_MS));
        }
      }),
    );
    waiting = [...putOff, ...waiting.slice(CALLS_AT_ONCE)];
    return save({
      cursor: { waiting, nextPage },
      tallies,
      waitMs,
      finished: waiting.length === 0 && nextPage === null,
    });
  },
};
