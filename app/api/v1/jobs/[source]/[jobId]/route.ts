import { z } from "zod";
import { operation } from "@/lib/api/operation";
import { jobDetail } from "@/lib/jobs/detail";
import { jobDetailSchema, jobParams } from "@/lib/jobs/schemas";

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
