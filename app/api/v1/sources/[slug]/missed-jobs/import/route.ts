import { operation } from "@/lib/api/operation";
import { importMissedJobs } from "@/lib/polling/missed/finds";
import { countReplySchema, missedChoiceSchema } from "@/lib/polling/schemas";
import { requireSource } from "@/lib/sources/cache";
import { sourceParams } from "@/lib/sources/schemas";

export const POST = operation(
  {
    summary: "Import missed jobs, which are then polled and forwarded",
    scope: "operate",
    params: sourceParams,
    body: missedChoiceSchema,
    example: { jobIds: ["JOBID"] },
    reply: countReplySchema,
    audit: "missed_jobs.import",
  },
  async ({ params, body }) => ({ count: await importMissedJobs(await requireSource(params.slug), body) }),
);
