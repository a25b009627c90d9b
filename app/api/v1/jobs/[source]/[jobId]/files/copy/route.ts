import { operation } from "@/lib/api/operation";
import { copyFiles } from "@/lib/copying/actions";
import { jobSchema } from "@/lib/jobs/fields";
import { jobParams } from "@/lib/jobs/schemas";

export const POST = operation(
  {
    summary: "Copy a job's outputs that have no file, and retry those that failed",
    scope: "operate",
    params: jobParams,
    reply: jobSchema,
    audit: "job.copy_files",
  },
  ({ params }) => copyFiles(params.source, params.jobId),
);
