import { operation } from "@/lib/api/operation";
import { cancelBulkRun } from "@/lib/bulk/runs";
import { bulkParams, bulkRunSchema } from "@/lib/bulk/schemas";

export const POST = operation(
  {
    summary: "Cancel a bulk run",
    scope: "operate",
    params: bulkParams,
    reply: bulkRunSchema,
    audit: "bulk.cancel",
  },
  ({ params }) => cancelBulkRun(params.id),
);
