import type { BulkKind } from "@/lib/bulk/kind";
import { startBulkRun } from "@/lib/bulk/runs";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { db } from "@/lib/db/client";
import { resendJobs } from "@/lib/forwarding/resend";
import { providerKind } from "./bulk-provider";
import type { JobsBulk } from "./schemas";
import { countTargets, nextTargets, type Targets, targetsOf } from "./targets";

const RESEND_PAGE_SIZE = 500;

const LABELS = {
  redeliver: "Redeliver from the provider",
  poll: "Poll jobs",
  resend: "Redeliver to your app",
};

export const resendKind: BulkKind<Targets, string> = {
  name: "resend_jobs",
  async step({ filter, cursor, createdAt, save }) {
    const { data, nextCursor } = await nextTargets(filter, {
      cursor,
      limit: RESEND_PAGE_SIZE,
      asOf: createdAt,
    });
    return db().$transaction(async (client) => {
      await resendJobs(data, { client });
      // A job may go to several destinations or to none, and the run counts jobs.
      const [{ queued }] = await client.$queryRaw<[{ queued: number }]>`
        SELECT count(*)::int AS queued
        FROM unnest(${data.map((job) => job.sourceId)}::int[], ${data.map((job) => job.jobId)}::text[]) AS job (source_id, job_id)
        WHERE (SELECT true FROM forwards WHERE source_id = job.source_id AND job_id = job.job_id COLLATE "C"
          AND queued_at = now()::timestamptz(3) LIMIT 1)`;
      const tallies = { queued, unfinished_or_without_a_destination: data.length - queued };
      return save({ cursor: nextCursor, tallies, finished: nextCursor === null }, client);
    });
  },
};

export async function startJobsBulk(request: JobsBulk, requestedBy: string): Promise<BulkRunView> {
  const { action } = request;
  const targets = await targetsOf(request);
  const run = { total: await countTargets(targets), label: LABELS[action], requestedBy };
  return action === "resend"
    ? startBulkRun(resendKind, { ...run, filter: targets })
    : startBulkRun(providerKind, { ...run, filter: { action, targets } });
}
