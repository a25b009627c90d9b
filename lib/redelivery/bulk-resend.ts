import { keepItems } from "@/lib/bulk/items";
import { db } from "@/lib/db/client";
import type { JobKey } from "@/lib/db/job-keys";
import { keyOf } from "@/lib/db/job-keys";
import { queueResends } from "@/lib/forwarding/resend";
import { previewResend } from "@/lib/forwarding/resend-preview";
import type { ResendPreview } from "@/lib/forwarding/schemas";
import { type UndeliveredState, undeliveredState } from "@/lib/forwarding/words";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import type { RunKind } from "@/lib/work/runs";
import type { BulkTargets } from "./schemas";
import { nextTargets, type Targets, targetsOf } from "./targets";

const PAGE_SIZE = 500;
const MAX_PREVIEWED = 10_000;

type ResendTargets = Targets & { forwarding?: UndeliveredState };

/** Someone who filters for dead forwards means those, and not the jobs' other destinations. */
export async function resendTargetsOf(request: BulkTargets): Promise<ResendTargets> {
  const filtered = jobFilterSchema.parse(request.filter ?? {}).forwarding;
  return { ...(await targetsOf(request)), forwarding: request.forwarding ?? undeliveredState(filtered) };
}

export const resendKind: RunKind<ResendTargets, string> = {
  name: "resend_jobs",
  async step({ id, filter, cursor, createdAt, save }) {
    const { forwarding } = filter;
    const { data, nextCursor } = await nextTargets(filter, { cursor, limit: PAGE_SIZE, asOf: createdAt });
    const passedOver = forwarding ? `no_longer_${forwarding}` : "unfinished_or_without_a_destination";
    return db().$transaction(async (client) => {
      const resent = await queueResends(data, { client, forwarding });
      const sentTo = new Map(resent.map((job) => [keyOf(job), job.destinationIds]));
      const items = data.map((job) => {
        const destinationIds = sentTo.get(keyOf(job));
        return { ...job, destinationIds, result: destinationIds ? "queued" : passedOver };
      });
      const tallies = await keepItems(client, id, items);
      return save({ cursor: nextCursor, tallies, finished: nextCursor === null }, client);
    });
  },
};

export async function previewBulkResend(request: BulkTargets): Promise<ResendPreview> {
  const targets = await resendTargetsOf(request);
  const asOf = new Date();
  const jobs: JobKey[] = [];
  let cursor: string | null = null;
  do {
    const limit = Math.min(2_000, MAX_PREVIEWED - jobs.length);
    const page = await nextTargets(targets, { cursor, limit, asOf });
    jobs.push(...page.data);
    cursor = page.nextCursor;
  } while (cursor !== null && jobs.length < MAX_PREVIEWED);
  return previewResend(jobs, targets.forwarding);
}
