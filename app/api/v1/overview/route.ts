import { operation } from "@/lib/api/operation";
import { timeRangeSchema } from "@/lib/jobs/filter-schema";
import { overview } from "@/lib/overview/overview";
import { overviewSchema } from "@/lib/overview/schemas";

export const GET = operation(
  {
    summary: "Sum up outcomes, spend and errors by source and model",
    scope: "read",
    query: timeRangeSchema,
    reply: overviewSchema,
  },
  ({ query }) => overview(query),
);
