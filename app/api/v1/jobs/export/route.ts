import { operation } from "@/lib/api/operation";
import { exportJobs } from "@/lib/jobs/export";
import { exportQuery } from "@/lib/jobs/filter-schema";

export const GET = operation(
  {
    summary: "Export matching jobs as CSV or JSON Lines",
    scope: "read",
    query: exportQuery,
    reply: { mediaTypes: ["text/csv", "application/x-ndjson"] },
  },
  ({ query: { format, bom, metadataColumn, ...filter } }) =>
    exportJobs(filter, format, { bom, metadataColumn }),
);
