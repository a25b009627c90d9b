import { operation } from "@/lib/api/operation";
import { reportOn } from "@/lib/bulk/report";
import { bulkParams, bulkReportSchema } from "@/lib/bulk/schemas";

export const GET = operation(
  { summary: "See what has come of a bulk run", scope: "read", params: bulkParams, reply: bulkReportSchema },
  ({ params }) => reportOn(params.id),
);
