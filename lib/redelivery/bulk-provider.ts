import { type BulkItem, keepItems } from "@/lib/bulk/items";
import { AppError } from "@/lib/common/errors";
import { db } from "@/lib/db/client";
import type { JobKey } from "@/lib/db/job-keys";
import { isTestJobId } from "@/lib/ingest/test-events";
import { type ApiAccess, apiAccess } from "@/lib/polling/api-access";
import { type Priority, reserve } from "@/lib/polling/budget";
import { expectJobs } from "@/lib/polling/expect";
import { identify } from "@/lib/polling/identify";
import { pollJob } from "@/lib/polling/poll-job";
import { sourceApiOf } from "@/lib/polling/views";
import { ProviderApiError } from "@/lib/providers/api-error";
import { requireSourceById } from "@/lib/sources/cache";
import type { RunKind } from "@/lib/work/runs";
import { budgetFor, requestRedelivery } from "./redeliver";
import { nextTargets, type Targets } from "./targets";

type Action = "redeliver" | "poll";

/** A page is held until it is done, since polling a job can take it out of the filter. */
interface Cursor {
  waiting: JobKey[];
  nextPage: string | null;
}

const PAGE_SIZE = 50;
const CALLS_AT_ONCE = 4;
/** A new key ends a pause early, and a step's first call finds room sooner than the others. */
const MAX_WAIT_MS = 1_000;

interface Attempt {
  /** Absent if the job has to be tried again. */
  item?: Omit<BulkItem, keyof JobKey>;
  waitMs?: number;
  /** Every further call would be refused too, so the run ends with these words. */
  refusal?: string;
}

async function keyRefusal({ source }: ApiAccess, calls: string): Promise<string | undefined> {
  const problem = (await sourceApiOf(source)).problems.find(
    (each) => each.calls === calls && each.pausedUntil,
  );
  const isRefused = problem?.failure === "unauthorized" || problem?.failure === "forbidden";
  return isRefused ? `${source.slug}: ${problem.message}` : undefined;
}

async function call(
  action: Action,
  access: ApiAccess,
  jobId: string,
  requestedBy: string,
): Promise<{ id?: number; error?: ProviderApiError }> {
  const wanted = { source: access.source, jobId };
  if (action === "redeliver") return requestRedelivery(access, wanted, { requestedBy });
  await expectJobs([await identify(wanted)]);
  const result = await pollJob(access, jobId);
  return result instanceof ProviderApiError ? { error: result } : {};
}

async function attempt(
  action: Action,
  { sourceId, jobId }: JobKey,
  requestedBy: string,
  priority: Priority,
): Promise<Attempt> {
  if (isTestJobId(jobId)) return { item: { result: "test_events" } };
  const source = await requireSourceById(sourceId);
  const access = apiAccess(source);
  if (!access) return { item: { result: source.provider.api ? "without_a_key" : "without_an_api" } };

  const budget = action === "poll" ? "reads" : budgetFor(access);
  const waitMs = await reserve(access, budget, priority);
  if (waitMs > 0) return { waitMs, refusal: await keyRefusal(access, budget) };

  const { id, error } = await call(action, access, jobId, requestedBy);
  if (!error)
    return { item: budget === "writes" ? { result: "requested", redeliveryId: id } : { result: "polled" } };
  if (error.failure === "rate_limited") return { waitMs: 1_000 };
  return { item: { result: "failed", message: error.message }, refusal: await keyRefusal(access, budget) };
}

export const providerKind: RunKind<{ action: Action; targets: Targets }, Cursor> = {
  name: "ask_provider",
  async step({ id, filter: { action, targets }, cursor, createdAt, requestedBy, save }) {
    let { waiting = [], nextPage = null } = cursor ?? {};
    if (waiting.length === 0) {
      const page = await nextTargets(targets, { cursor: nextPage, limit: PAGE_SIZE, asOf: createdAt });
      waiting = page.data;
      nextPage = page.nextCursor;
    }

    const attempts = await Promise.all(
      waiting.slice(0, CALLS_AT_ONCE).map(async (job, index) => ({
        job,
        ...(await attempt(action, job, requestedBy, index === 0 ? "step" : "bulk")),
      })),
    );
    const items = attempts.flatMap(({ job, item }) => (item ? { ...job, ...item } : []));
    const refusal = attempts.find((each) => each.refusal)?.refusal;
    const waitMs = Math.min(Math.max(0, ...attempts.map((each) => each.waitMs ?? 0)), MAX_WAIT_MS);
    waiting = [...attempts.flatMap(({ job, item }) => (item ? [] : job)), ...waiting.slice(CALLS_AT_ONCE)];
    const finished = !refusal && waiting.length === 0 && nextPage === null;

    const saved = await db().$transaction(async (client) => {
      const tallies = await keepItems(client, id, items);
      return save({ cursor: { waiting, nextPage }, tallies, waitMs, finished }, client);
    });
    if (refusal) throw new AppError("provider_error", refusal);
    return saved;
  },
};
