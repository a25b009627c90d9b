import { operation } from "@/lib/api/operation";
import { parseKeepingIntegers } from "@/lib/common/long-integers";
import { pageOf } from "@/lib/common/schemas";
import { jobSchema } from "@/lib/jobs/fields";
import { jobListQuery } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { expectNamedJobs } from "@/lib/polling/expect";
import { type ExpectedJob, expectReplySchema, expectRequestSchema } from "@/lib/polling/schemas";

export const GET = operation(
  { summary: "List jobs", scope: "read", query: jobListQuery, reply: pageOf(jobSchema) },
  ({ query: { cursor, limit, ...filter } }) => listJobs(filter, { cursor, limit }),
);

export const POST = operation(
  {
    summary: "Register a job that you have submitted, or up to 1,000, so that Landfall expects its webhook",
    scope: "expect",
    body: expectRequestSchema,
    parseBody: (text) => parseKeepingIntegers(text, BigInt),
    reply: expectReplySchema,
    audit: "job.expect",
  },
  async ({ body }) => {
    const jobs = await expectNamedJobs([body].flat());
    return Array.isArray(body) ? { data: jobs, nextCursor: null } : (jobs[0] as ExpectedJob);
  },
);
