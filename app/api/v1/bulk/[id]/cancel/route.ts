import { operation } from "@/lib/api/operation";
import { cancelBulkRun } from "@/lib/bulk/runs";
import { bulkParams, bulkRunSchema } from "@/lib/bulk/schemas";

export const POST = operation(
  {
    summary: "Cancel a bulk run; an erasure needs the admin scope",
    scope: "operate",
    params: bulkParams,
    reply: bulkRunSchema,
    audit: "bulk.cancel",
  },
  ({ params, actor }) => cancelBulkRun(params.id, actor),
);
