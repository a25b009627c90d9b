import { operation } from "@/lib/api/operation";
import { pageOf, pageQuery } from "@/lib/common/schemas";
import { listMissedJobs } from "@/lib/polling/missed/finds";
import { missedJobSchema } from "@/lib/polling/schemas";
import { requireSource } from "@/lib/sources/cache";
import { sourceParams } from "@/lib/sources/schemas";

export const GET = operation(
  {
    summary: "List the missed jobs that wait to be imported or dismissed",
    scope: "read",
    params: sourceParams,
    query: pageQuery,
    reply: pageOf(missedJobSchema),
  },
  async ({ params, query }) => listMissedJobs(await requireSource(params.slug), query),
);
