import { z } from "zod";
import { operation } from "@/lib/api/operation";
import { jobDetail } from "@/lib/jobs/detail";
import { jobDetailSchema, jobParams } from "@/lib/jobs/schemas";
import { deleteJob } from "@/lib/retention/delete-job";

export const GET = operation(
  {
    summary: "Read a job with its events and deliveries",
    scope: "read",
    params: jobParams,
    query: z.object({ deliveryCursor: z.string().optional() }),
    reply: jobDetailSchema,
  },
  ({ params, query }) => jobDetail(params.source, params.jobId, query.deliveryCursor),
);

export const DELETE = operation(
  {
    summary: "Delete a job that has no event",
    scope: "admin",
    params: jobParams,
    reply: jobParams,
    audit: "job.delete",
  },
  ({ params }) => deleteJob(params.source, params.jobId),
);
