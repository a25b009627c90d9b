import { operation } from "@/lib/api/operation";
import { reportOn } from "@/lib/bulk/report";
import { bulkParams, bulkReportSchema } from "@/lib/bulk/schemas";

export const GET = operation(
  { summary: "Get the results of a bulk run", scope: "read", params: bulkParams, reply: bulkReportSchema },
  ({ params }) => reportOn(params.id),
);
