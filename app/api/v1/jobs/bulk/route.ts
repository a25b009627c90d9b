import { operation } from "@/lib/api/operation";
import { requireScope } from "@/lib/auth/authorize";
import { bulkRunSchema } from "@/lib/bulk/schemas";
import { startJobsBulk } from "@/lib/redelivery/bulk";
import { jobsBulkSchema } from "@/lib/redelivery/schemas";

export const POST = operation(
  {
    summary:
      "Redeliver, poll, resend, erase or copy the files of a selection of jobs, or all that match a filter",
    scope: "operate",
    body: jobsBulkSchema,
    example: { action: "poll", jobs: [{ source: "SOURCE", jobId: "JOBID" }] },
    reply: bulkRunSchema,
    status: 202,
    audit: "job.bulk",
  },
  ({ body, actor }) => {
    if (body.action === "erase") requireScope(actor, "admin");
    return startJobsBulk(body, actor.name);
  },
);
