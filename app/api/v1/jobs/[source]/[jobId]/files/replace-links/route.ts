import { operation } from "@/lib/api/operation";
import { replaceLinks } from "@/lib/copying/actions";
import { jobSchema } from "@/lib/jobs/fields";
import { jobParams } from "@/lib/jobs/schemas";

export const POST = operation(
  {
    summary: "Give a job's files new links, and revoke the old ones",
    scope: "admin",
    params: jobParams,
    reply: jobSchema,
    audit: "job.replace_links",
  },
  ({ params }) => replaceLinks(params.source, params.jobId),
);
