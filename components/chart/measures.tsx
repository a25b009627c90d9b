import clsx from "clsx";
import { formatCount, formatExactUsd } from "@/components/ui/format";
import type { Outcome } from "@/lib/common/words";

export interface Series<Row> {
  name: string;
  /** Sets the text colour, with which a bar or a swatch is filled. */
  look: string;
  value: (row: Row) => number;
}

export interface Measure<Row> {
  /** From the bottom up. */
  series: Series<Row>[];
  format: (value: number) => string;
  formatTick: (value: number) => string;
  finestStep: number;
}

const SHORT = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

export const OUTCOME_LOOKS: Record<Outcome, string> = {
  completed: "text-completed",
  failed: "text-failed",
  canceled: "text-canceled",
  pending: "text-pending",
};

/** Failures sit on the baseline, where their heights are easiest to compare. */
export const JOBS: Measure<Record<Outcome, number>> = {
  series: (["failed", "canceled", "completed", "pending"] as const).map((name) => ({
    name,
    look: OUTCOME_LOOKS[name],
    value: (row) => row[name],
  })),
  format: formatCount,
  formatTick: SHORT.format,
  finestStep: 1,
};

export const COST_LOOK = "text-pending";
export const ESTIMATE_LOOK =
  "text-pending mask-[repeating-linear-gradient(135deg,#000_0_1.5px,#0005_1.5px_4px)]";

export const SPEND: Measure<{ costUsd: number; estimatedUsd: number }> = {
  series: [
    { name: "Cost", look: COST_LOOK, value: (row) => row.costUsd },
    { name: "Estimate", look: ESTIMATE_LOOK, value: (row) => row.estimatedUsd },
  ],
  format: formatExactUsd,
  formatTick: (value) =>
    value < 1000 ? formatExactUsd(value).replace(/\.00$/, "") : `$${SHORT.format(value)}`,
  finestStep: 0.0001,
};

export const Swatch = ({ look }: { look: string }) => (
  <span className={clsx("size-2 shrink-0 rounded-xs bg-current", look)} />
);

export function Legend({ series }: { series: Omit<Series<never>, "value">[] }) {
  return (
    <span className="flex flex-wrap gap-x-3 text-muted text-xs">
      {series.map(({ name, look }) => (
        <span key={name} className="flex items-center gap-1.5">
          <Swatch look={look} /> {name}
        </span>
      ))}
    </span>
  );
}
