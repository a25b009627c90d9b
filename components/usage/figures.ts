import { formatCount, formatSeconds, formatUsd } from "@/components/ui/format";
import type { UsageFigures, UsageRow } from "@/lib/usage/schemas";

/** A provider that reports costs leaves a few out, or tells them a moment later. Those call for no price. */
export const needsPrice = ({ unpriced, costKnown }: Pick<UsageFigures, "unpriced" | "costKnown">) =>
  unpriced > costKnown / 10;

const spendOf = ({ costUsd, estimatedUsd }: UsageFigures) => costUsd + estimatedUsd;

/** Added up from the rows, so that the two agree while jobs arrive. Percentiles cannot be. */
export function totalOf(rows: UsageFigures[], all?: UsageFigures): UsageFigures {
  const sum = (name: Exclude<keyof UsageFigures, `p${number}Seconds`>) =>
    Number(rows.reduce((total, row) => total + row[name], 0).toFixed(10));
  return {
    jobs: sum("jobs"),
    completed: sum("completed"),
    failed: sum("failed"),
    canceled: sum("canceled"),
    pending: sum("pending"),
    costUsd: sum("costUsd"),
    estimatedUsd: sum("estimatedUsd"),
    costKnown: sum("costKnown"),
    costEstimated: sum("costEstimated"),
    costUnknown: sum("costUnknown"),
    unpriced: sum("unpriced"),
    unmeasured: sum("unmeasured"),
    p50Seconds: all?.p50Seconds ?? null,
    p95Seconds: all?.p95Seconds ?? null,
  };
}

export interface Column {
  label: string;
  hint?: string;
  /** Null where nothing is known, which is not zero. */
  value: (row: UsageFigures) => number | null;
  format: (value: number) => string;
}

export const COLUMNS = {
  jobs: { label: "Jobs", value: (row) => row.jobs, format: formatCount },
  failed: { label: "Failed", value: (row) => row.failed, format: formatCount },
  cost: {
    label: "Cost",
    hint: "What providers reported",
    value: (row) => (row.costKnown > 0 ? row.costUsd : null),
    format: formatUsd,
  },
  estimate: {
    label: "Estimate",
    hint: "From your prices or your app, for jobs with no reported cost",
    value: (row) => (row.costEstimated > 0 ? row.estimatedUsd : null),
    format: formatUsd,
  },
  spend: {
    label: "Cost + estimate",
    value: (row) => (row.costUnknown < row.jobs ? spendOf(row) : null),
    format: formatUsd,
  },
  unknown: {
    label: "Cost unknown",
    hint: "Jobs with neither a cost nor an estimate",
    value: (row) => row.costUnknown,
    format: formatCount,
  },
  p50: { label: "p50", hint: "Half took no longer", value: (row) => row.p50Seconds, format: formatSeconds },
  p95: {
    label: "p95",
    hint: "19 in 20 took no longer",
    value: (row) => row.p95Seconds,
    format: formatSeconds,
  },
} satisfies Record<string, Column>;

export type ColumnName = keyof typeof COLUMNS;
export const COLUMN_NAMES = Object.keys(COLUMNS) as ColumnName[];

export function figureText(name: ColumnName, row: UsageFigures): string {
  const value = COLUMNS[name].value(row);
  return value === null ? "–" : COLUMNS[name].format(value);
}

export interface Sort {
  /** Of a column or a group. */
  name: string;
  descending: boolean;
}

export const sortText = ({ name, descending }: Sort) => `${descending ? "-" : ""}${name}`;

/** What the URL asks for, if the table has it. Otherwise the calendar's order, or the dearest first. */
export function sortFrom(text: string | null, by: string[]): Sort {
  const name = text?.replace(/^-/, "") ?? "";
  if ([...COLUMN_NAMES, ...by].includes(name)) return { name, descending: text !== name };
  const time = by.find((group) => group === "day" || group === "month");
  return { name: time ?? "spend", descending: !time };
}

const alphabet = new Intl.Collator("en-US", { numeric: true });

/** What is unknown comes last either way. Among equals, the row with more jobs comes first. */
export function sortRows(rows: UsageRow[], { name, descending }: Sort): UsageRow[] {
  const column = COLUMN_NAMES.find((known) => known === name);
  const valueIn = (row: UsageRow) => (column ? COLUMNS[column].value(row) : (row.group[name] ?? null));
  return rows.toSorted((one, other) => {
    const [a, b] = [valueIn(one), valueIn(other)];
    const order =
      a === null || b === null
        ? Number(a === null) - Number(b === null)
        : (descending ? -1 : 1) * (column ? Number(a) - Number(b) : alphabet.compare(String(a), String(b)));
    return order || other.jobs - one.jobs;
  });
}
