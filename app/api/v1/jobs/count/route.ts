import { operation } from "@/lib/api/operation";
import { countJobs } from "@/lib/jobs/count";
import { jobFilterSchema } from "@/lib/jobs/filter-schema";
import { countReplySchema } from "@/lib/polling/schemas";

export const GET = operation(
  {
    summary: "Count the jobs that match a filter",
    scope: "read",
    query: jobFilterSchema,
    reply: countReplySchema,
  },
  async ({ query }) => ({ count: await countJobs(query) }),
);
