import { operation } from "@/lib/api/operation";
import { jobParams } from "@/lib/jobs/schemas";
import { eraseJob, readErasure } from "@/lib/retention/erase";
import { erasureSchema } from "@/lib/retention/schemas";

export const GET = operation(
  {
    summary: "Tell whether a job's content has been erased",
    scope: "read",
    params: jobParams,
    reply: erasureSchema,
  },
  ({ params }) => readErasure(params.source, params.jobId),
);

export const POST = operation(
  {
    summary: "Erase a job's content, keeping its outcome, model and cost",
    scope: "admin",
    params: jobParams,
    reply: erasureSchema,
    audit: "job.erase",
  },
  ({ params }) => eraseJob(params.source, params.jobId),
);
