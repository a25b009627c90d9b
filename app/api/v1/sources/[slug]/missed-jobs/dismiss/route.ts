import { operation } from "@/lib/api/operation";
import { dismissMissedJobs } from "@/lib/polling/missed/finds";
import { countReplySchema, missedChoiceSchema } from "@/lib/polling/schemas";
import { requireSource } from "@/lib/sources/cache";
import { sourceParams } from "@/lib/sources/schemas";

export const POST = operation(
  {
    summary: "Dismiss missed jobs that were meant for another endpoint",
    scope: "operate",
    params: sourceParams,
    body: missedChoiceSchema,
    example: { jobIds: ["JOBID"] },
    reply: countReplySchema,
    audit: "missed_jobs.dismiss",
  },
  async ({ params, body }) => ({ count: await dismissMissedJobs(await requireSource(params.slug), body) }),
);
