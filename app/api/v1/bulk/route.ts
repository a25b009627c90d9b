import { operation } from "@/lib/api/operation";
import { listBulkRuns } from "@/lib/bulk/runs";
import { bulkQuery, bulkRunSchema } from "@/lib/bulk/schemas";
import { pageOf } from "@/lib/common/schemas";

export const GET = operation(
  { summary: "List bulk runs", scope: "read", query: bulkQuery, reply: pageOf(bulkRunSchema) },
  ({ query }) => listBulkRuns(query),
);
