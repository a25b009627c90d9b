import { operation } from "@/lib/api/operation";
import { pageQuery } from "@/lib/common/schemas";
import { jobForwards } from "@/lib/forwarding/forward-list";
import { forwardListSchema } from "@/lib/forwarding/schemas";
import { jobParams } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "List a job's forwards",
    scope: "read",
    params: jobParams,
    query: pageQuery,
    reply: forwardListSchema,
  },
  ({ params, query }) => jobForwards(params.source, params.jobId, query),
);
