import { operation } from "@/lib/api/operation";
import { filterValues } from "@/lib/jobs/filter-values";
import { filterValuesSchema } from "@/lib/jobs/schemas";

export const GET = operation(
  { summary: "List the models and raw event names that jobs have", scope: "read", reply: filterValuesSchema },
  filterValues,
);
