import { lanesOf } from "@/lib/jobs/conditions";
import { LATEST_TIME } from "@/lib/jobs/filter-schema";
import type { Facet } from "@/lib/jobs/summaries/facets";
import { readSummaries, type SummaryRow } from "@/lib/jobs/summaries/read";
import { allSources } from "@/lib/sources/cache";
import type { Overview, Tally } from "./schemas";

const COMMONEST_ERRORS = 10;

function tally(rows: SummaryRow[]): Tally {
  const counts = { completed: 0, failed: 0, canceled: 0, pending: 0 };
  for (const row of rows) counts[row.outcome] += row.jobs;
  const sum = (field: "jobs" | "costed" | "costUsd") => rows.reduce((total, row) => total + row[field], 0);
  const decided = counts.completed + counts.failed;
  return {
    ...counts,
    jobs: sum("jobs"),
    successRate: decided > 0 ? counts.completed / decided : null,
    spendUsd: sum("costed") > 0 ? Number(sum("costUsd").toFixed(10)) : null,
    unknownCost: sum("jobs") - sum("costed"),
  };
}

function talliesByKey(rows: SummaryRow[]): [string, Tally][] {
  const groups = new Map<string, SummaryRow[]>();
  for (const row of rows) groups.set(row.key, [...(groups.get(row.key) ?? []), row]);
  return [...groups]
    .map(([key, group]): [string, Tally] => [key, tally(group)])
    .sort(([keyA, a], [keyB, b]) => b.jobs - a.jobs || keyA.localeCompare(keyB));
}

export async function overview({ from, to }: { from?: Date; to?: Date }): Promise<Overview> {
  const edges = [from?.getTime() ?? 0, to?.getTime() ?? LATEST_TIME];
  const [sources, lanes] = await Promise.all([allSources(), lanesOf({})]);
  const read = (facet: Facet, groupBy: "value" | "source_id", outcomes = lanes.outcomes) =>
    readSummaries({ edges, facet, groupBy, lanes: { ...lanes, outcomes } });
  const [bySource, byModel, byError] = await Promise.all([
    read("all", "source_id"),
    read("model", "value"),
    read("error", "value", ["failed"]),
  ]);

  return {
    total: tally(bySource),
    sources: talliesByKey(bySource).map(([id, counts]) => ({
      source: sources.find((source) => source.id === Number(id))?.slug ?? id,
      ...counts,
    })),
    models: talliesByKey(byModel).map(([model, counts]) => ({ model: model || null, ...counts })),
    errors: talliesByKey(byError)
      .slice(0, COMMONEST_ERRORS)
      .map(([error, { jobs }]) => ({ error, jobs })),
  };
}
