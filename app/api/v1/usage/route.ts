import { operation } from "@/lib/api/operation";
import { listUsage, usageCsv } from "@/lib/usage/replies";
import { usageListSchema, usageQuery } from "@/lib/usage/schemas";

export const GET = operation(
  {
    summary: "Sum the costs, estimates and durations of matching jobs, by group",
    scope: "read",
    query: usageQuery,
    reply: usageListSchema,
  },
  ({ query: { format, bom, ...query } }) => (format === "csv" ? usageCsv(query, bom) : listUsage(query)),
);
