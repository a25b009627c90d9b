import { operation } from "@/lib/api/operation";
import { feedSchema } from "@/lib/forwarding/schemas";
import { presentForward } from "@/lib/jobs/present-forward";
import { jobParams } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "Read the forward of a job's outcome, as it would be sent now",
    scope: "read",
    params: jobParams,
    reply: feedSchema.shape.data.element,
  },
  ({ params }) => presentForward(params.source, params.jobId),
);
