import { operation } from "@/lib/api/operation";
import { noteNoChange } from "@/lib/auth/audit-notes";
import { requireJob } from "@/lib/jobs/detail";
import { pollNow } from "@/lib/polling/poll-now";
import { giveUp } from "@/lib/polling/schedule";
import { jobHintsSchema, namedJobParams, pollReplySchema, watchSchema } from "@/lib/polling/schemas";
import { watchOf } from "@/lib/polling/views";
import { requireSource } from "@/lib/sources/cache";

export const GET = operation(
  {
    summary: "See whether and when a job is polled",
    scope: "read",
    params: namedJobParams,
    reply: watchSchema,
  },
  async ({ params }) => watchOf((await requireJob(params.source, params.jobId)).source, params.jobId),
);

export const POST = operation(
  {
    summary: "Read a job's state from its provider now",
    scope: "operate",
    params: namedJobParams,
    body: jobHintsSchema,
    reply: pollReplySchema,
    audit: "job.poll",
  },
  async ({ params, body }) =>
    pollNow({ ...body, source: await requireSource(params.source), jobId: params.jobId }),
);

export const DELETE = operation(
  {
    summary: "Give up waiting for a job",
    scope: "operate",
    params: namedJobParams,
    reply: watchSchema,
    audit: "job.give_up",
  },
  async ({ params, actor }) => {
    const { source } = await requireJob(params.source, params.jobId);
    const { state } = await watchOf(source, params.jobId);
    if (state === null || state === "given_up") noteNoChange();
    else await giveUp(source.id, params.jobId, `${actor.name} chose to stop waiting.`);
    return watchOf(source, params.jobId);
  },
);
