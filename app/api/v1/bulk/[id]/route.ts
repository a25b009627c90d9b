import { operation } from "@/lib/api/operation";
import { getBulkRun } from "@/lib/bulk/runs";
import { bulkParams, bulkRunSchema } from "@/lib/bulk/schemas";

export const GET = operation(
  { summary: "Get a bulk run's progress", scope: "read", params: bulkParams, reply: bulkRunSchema },
  ({ params }) => getBulkRun(params.id),
);
