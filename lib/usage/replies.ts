import { setImmediate as nextTurn } from "node:timers/promises";
import type { Page } from "@/lib/common/schemas";
import { writeCsv } from "@/lib/jobs/csv";
import { FIGURE_NAMES, readUsage, withNumbers } from "./report";
import type { UsageQuery, UsageRow } from "./schemas";

/** Webhooks get a turn between these. */
const ROWS_AT_A_TIME = 500;

export async function listUsage(query: UsageQuery): Promise<Page<UsageRow>> {
  const { data, nextCursor } = await readUsage(query);
  return { data: data.map(withNumbers), nextCursor };
}

export async function usageCsv(query: UsageQuery, bom = false): Promise<Response> {
  const { data } = await readUsage(query);
  const columns = [...new Set(query.by), ...FIGURE_NAMES];
  const parts = [writeCsv([], { columns, header: true, bom })];
  for (let start = 0; start < data.length; start += ROWS_AT_A_TIME) {
    const records = data
      .slice(start, start + ROWS_AT_A_TIME)
      .map((row) => [...Object.values(row.group), ...FIGURE_NAMES.map((name) => row[name])]);
    parts.push(writeCsv(records, { columns, header: false, bom: false }));
    await nextTurn();
  }
  return new Response(parts.join(""), {
    headers: {
      "content-type": "text/csv; charset=utf-8",
      "content-disposition": 'attachment; filename="landfall-usage.csv"',
      "cache-control": "no-store",
    },
  });
}
