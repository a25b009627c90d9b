import { lanesOf } from "@/lib/jobs/conditions";
import { LATEST_TIME } from "@/lib/jobs/filter-schema";
import { readSummaries } from "@/lib/jobs/summaries/read";
import { allSources, sourceNamed } from "@/lib/sources/cache";
import { type Exact, readUsage } from "@/lib/usage/report";
import type { UsageRow } from "@/lib/usage/schemas";
import type { Overview, Tally } from "./schemas";

const COMMONEST_ERRORS = 10;
/** The overview has no filter by which to narrow it, so it is never refused for its size. */
const ANY_NUMBER_OF_GROUPS = 1e9;

type Row = Exact<UsageRow>;
type Range = { from?: Date; to?: Date };

function tally(rows: Row[]): Tally {
  const sum = (field: Exclude<keyof Row, "group">) =>
    rows.reduce((total, row) => total + Number(row[field]), 0);
  // Rounding drops the noise of adding floats.
  const usd = (field: "costUsd" | "estimatedUsd") => Number(sum(field).toFixed(10));
  const decided = sum("completed") + sum("failed");
  return {
    completed: sum("completed"),
    failed: sum("failed"),
    canceled: sum("canceled"),
    pending: sum("pending"),
    jobs: sum("jobs"),
    successRate: decided > 0 ? sum("completed") / decided : null,
    spendUsd: sum("costKnown") > 0 ? usd("costUsd") : null,
    unknownCost: sum("jobs") - sum("costKnown"),
    costEstimated: sum("costEstimated"),
    estimatedUsd: sum("costEstimated") > 0 ? usd("estimatedUsd") : null,
    unpriced: sum("unpriced"),
  };
}

function groupsOf(rows: Row[], name: "source" | "model"): [string, Row[]][] {
  const groups = new Map<string, Row[]>();
  for (const row of rows) {
    const key = row.group[name] ?? "";
    groups.set(key, [...(groups.get(key) ?? []), row]);
  }
  return [...groups];
}

async function commonestErrors({ from, to }: Range): Promise<Overview["errors"]> {
  const rows = await readSummaries({
    edges: [from?.getTime() ?? 0, to?.getTime() ?? LATEST_TIME],
    facet: "error",
    groupBy: "value",
    lanes: await lanesOf({ outcome: ["failed"] }),
  });
  return rows
    .map(({ key, jobs }) => ({ error: key, jobs }))
    .sort((a, b) => b.jobs - a.jobs || a.error.localeCompare(b.error))
    .slice(0, COMMONEST_ERRORS);
}

export async function overview(range: Range): Promise<Overview> {
  const [{ data: rows }, errors, sources] = await Promise.all([
    readUsage(
      { ...range, by: ["source", "model"], timeZone: "UTC", percentiles: false },
      ANY_NUMBER_OF_GROUPS,
    ),
    commonestErrors(range),
    allSources(),
  ]);
  const idOf = (source: string) => String(sourceNamed(sources, source)?.id);
  return {
    total: tally(rows),
    sources: groupsOf(rows, "source")
      .map(([source, own]) => ({ source, ...tally(own) }))
      .sort((a, b) => b.jobs - a.jobs || idOf(a.source).localeCompare(idOf(b.source))),
    models: groupsOf(rows, "model")
      .map(([model, own]) => ({
        model: model || null,
        ...tally(own),
        unpricedSources: own.flatMap(({ group, unpriced }) => (unpriced > 0 && group.source) || []),
      }))
      .sort((a, b) => b.jobs - a.jobs || (a.model ?? "").localeCompare(b.model ?? "")),
    errors,
  };
}
