import { operation } from "@/lib/api/operation";
import { resendJob } from "@/lib/forwarding/resend";
import { resendSchema, resentSchema } from "@/lib/forwarding/schemas";
import { jobParams } from "@/lib/jobs/schemas";

export const POST = operation(
  {
    summary: "Send a job's outcome to the destinations again",
    scope: "admin",
    params: jobParams,
    body: resendSchema,
    reply: resentSchema,
    audit: "job.resend",
  },
  async ({ params, body }) => ({ queued: await resendJob(params.source, params.jobId, body.destinationId) }),
);
