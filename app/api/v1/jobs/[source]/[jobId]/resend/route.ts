import { operation } from "@/lib/api/operation";
import { resendJob } from "@/lib/forwarding/resend";
import { previewJobResend } from "@/lib/forwarding/resend-preview";
import { resendPreviewSchema, resendQuery, resendSchema, resentSchema } from "@/lib/forwarding/schemas";
import { jobParams } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "Preview which destinations a job would be resent to",
    scope: "read",
    params: jobParams,
    query: resendQuery,
    reply: resendPreviewSchema,
  },
  ({ params, query }) => previewJobResend(params.source, params.jobId, query.forwarding),
);

export const POST = operation(
  {
    summary: "Resend a job's outcome to your app",
    scope: "operate",
    params: jobParams,
    body: resendSchema,
    reply: resentSchema,
    audit: "job.resend",
  },
  async ({ params, body }) => ({
    queued: await resendJob(params.source, params.jobId, body.destinationId, body.forwarding),
  }),
);
