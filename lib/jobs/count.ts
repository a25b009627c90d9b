import { lanesOf } from "./conditions";
import { type JobFilter, LATEST_TIME } from "./filter-schema";
import { countMatches } from "./matching";
import { facetOf } from "./summaries/facets";
import { readSummaries } from "./summaries/read";

/** Exact, test jobs included. Under a filter that the summaries cannot answer, it reads every match. */
export async function countJobs(filter: JobFilter): Promise<number> {
  const facet = facetOf(filter);
  if (!facet) return countMatches(filter);
  const edges = [filter.from?.getTime() ?? 0, filter.to?.getTime() ?? LATEST_TIME];
  const [rows, testJobs] = await Promise.all([
    readSummaries({ edges, ...facet, lanes: await lanesOf(filter), groupBy: "value" }),
    filter.test === false ? 0 : countMatches({ ...filter, test: true }),
  ]);
  return rows.reduce((count, row) => count + row.jobs, testJobs);
}
