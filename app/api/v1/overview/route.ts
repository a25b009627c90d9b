import { operation } from "@/lib/api/operation";
import { overview } from "@/lib/overview/overview";
import { overviewQuery, overviewSchema } from "@/lib/overview/schemas";

export const GET = operation(
  {
    summary: "Sum up outcomes, spend and errors by source and model",
    scope: "read",
    query: overviewQuery,
    reply: overviewSchema,
  },
  ({ query }) => overview(query),
);
