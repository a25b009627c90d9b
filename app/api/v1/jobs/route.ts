import { operation } from "@/lib/api/operation";
import { pageOf } from "@/lib/common/schemas";
import { jobListQuery } from "@/lib/jobs/filter-schema";
import { listJobs } from "@/lib/jobs/list";
import { jobSchema } from "@/lib/jobs/schemas";

export const GET = operation(
  { summary: "List jobs", scope: "read", query: jobListQuery, reply: pageOf(jobSchema) },
  ({ query: { cursor, limit, ...filter } }) => listJobs(filter, { cursor, limit }),
);
