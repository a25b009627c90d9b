import { operation } from "@/lib/api/operation";
import { histogramQuery } from "@/lib/jobs/filter-schema";
import { jobHistogram } from "@/lib/jobs/histogram";
import { histogramSchema } from "@/lib/jobs/schemas";

export const GET = operation(
  {
    summary: "Count matching jobs by outcome over time",
    scope: "read",
    query: histogramQuery,
    reply: histogramSchema,
  },
  ({ query: { timeZone, ...filter } }) => jobHistogram(filter, timeZone),
);
