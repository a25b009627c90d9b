import { formatCount, formatSeconds } from "@/components/ui/format";
import type { UsageFigures, UsageRow } from "@/lib/usage/schemas";

/** A provider that reports costs leaves a few out, or tells them a moment later. Those call for no price. */
export const needsPrice = ({ unpriced, costKnown }: Pick<UsageFigures, "unpriced" | "costKnown">) =>
  unpriced > costKnown / 10;

export type Spending = Omit<UsageFigures, "canceled" | "pending" | "unmeasured" | `p${number}Seconds`>;

export const spendOf = ({ costUsd, estimatedUsd }: Spending) => Number((costUsd + estimatedUsd).toFixed(10));

/** Null where no job has a cost or an estimate, which is not zero. */
export const knownSpend = (row: Spending) => (row.costUnknown < row.jobs ? spendOf(row) : null);

const CENTS = new Intl.NumberFormat("en-US", { style: "currency", currency: "USD" });

/** What cost something never reads as free. */
export const formatCents = (usd: number) => (usd > 0 && usd < 0.005 ? "<$0.01" : CENTS.format(usd));

/** Goes with every amount that an estimate is part of. */
export function estimateNote({ costKnown, costEstimated, estimatedUsd }: Spending): string | null {
  if (costEstimated === 0) return null;
  return costKnown === 0 ? "estimated" : `includes ${formatCents(estimatedUsd)} estimated`;
}

/** Added up from the rows, so that the two agree while jobs arrive. Percentiles cannot be. */
export function totalOf(rows: UsageFigures[]): UsageFigures {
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
    p50Seconds: null,
    p95Seconds: null,
  };
}

export interface Column {
  label: string;
  /** Null where nothing is known, which is not zero. */
  value: (row: UsageFigures) => number | null;
  /** Left out, the value is an amount of dollars. */
  format?: (value: number) => string;
}

const BY_NAME = {
  spend: { label: "Cost + estimate", value: knownSpend },
  cost: { label: "Cost", value: (row) => (row.costKnown > 0 ? row.costUsd : null) },
  estimate: { label: "Estimate", value: (row) => (row.costEstimated > 0 ? row.estimatedUsd : null) },
  jobs: { label: "Jobs", value: (row) => row.jobs, format: formatCount },
  failed: { label: "Failed", value: (row) => row.failed, format: formatCount },
  unknown: { label: "Cost unknown", value: (row) => row.costUnknown, format: formatCount },
  p50: { label: "Median time", value: (row) => row.p50Seconds, format: formatSeconds },
  p95: { label: "Slowest 5%", value: (row) => row.p95Seconds, format: formatSeconds },
} satisfies Record<string, Column>;

export type ColumnName = keyof typeof BY_NAME;
export const COLUMNS: Record<ColumnName, Column> = BY_NAME;
export const COLUMN_NAMES = Object.keys(COLUMNS) as ColumnName[];

export const groupKey = ({ group }: UsageRow) => JSON.stringify(group);

/** The rows, with the percentiles that a slower reading found for them. */
export function withTimes(rows: UsageRow[], timed: UsageRow[] = []): UsageRow[] {
  const byGroup = new Map(timed.map((row) => [groupKey(row), row]));
  return rows.map((row) => {
    const { p50Seconds, p95Seconds } = byGroup.get(groupKey(row)) ?? row;
    return { ...row, p50Seconds, p95Seconds };
  });
}

export interface Sort {
  /** Of a column or a group. */
  name: string;
  descending: boolean;
}

export const sortText = ({ name, descending }: Sort) => `${descending ? "-" : ""}${name}`;

/** What the URL asks for, if the table has it. Otherwise the calendar's order, or the costliest first. */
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
