import { Prisma, type Queryable } from "@/lib/db/client";
import { type JobFilter, LATEST_TIME } from "@/lib/jobs/filter-schema";
import { likeJobs } from "@/lib/jobs/summaries/read";
import type { Grouping } from "./groupings";

/** What the rows of `likeJobs` can be tested for. */
const SUMMED_FILTERS: string[] = [
  "from",
  "to",
  "source",
  "outcome",
  "model",
  "hasModel",
  "hasCost",
] satisfies (keyof JobFilter)[];

export function summariesSuffice({ test, ...filter }: JobFilter, groupings: Grouping[]): boolean {
  return (
    !test &&
    Object.entries(filter).every(([name, value]) => value === undefined || SUMMED_FILTERS.includes(name)) &&
    groupings.every(({ readsJobs }) => !readsJobs)
  );
}

/**
 * Stands in for the table `jobs`. No row spans a change of a price or of a group, so each can be priced and
 * grouped as one job is. Read it in the snapshot of `client`, which the prices came from.
 */
export async function summedJobs(
  client: Queryable,
  filter: JobFilter,
  groupings: Grouping[],
): Promise<Prisma.Sql> {
  const [from, to] = [filter.from?.getTime() ?? 0, filter.to?.getTime() ?? LATEST_TIME];
  const priceChanges = await client.$queryRaw<{ time: Date }[]>`
    SELECT DISTINCT starts_at AS time FROM prices
    WHERE starts_at > ${new Date(from)}::timestamptz AND starts_at < ${new Date(to)}::timestamptz`;
  const changes = [...priceChanges.map(({ time }) => time), ...groupings.flatMap(({ starts = [] }) => starts)]
    .map(Number)
    .filter((time) => from < time && time < to);
  const edges = [from, ...new Set(changes), to].sort((a, b) => a - b);
  return Prisma.sql`(${likeJobs(edges, filter.model)})`;
}
