import clsx from "clsx";
import { SPEND } from "./measures";

/** One row's cost and estimate, drawn to the scale of the costliest row. */
export function ShareBar({ row, most }: { row: { costUsd: number; estimatedUsd: number }; most: number }) {
  return (
    <span className="flex h-1 overflow-hidden rounded-full bg-subtle">
      {SPEND.series.map(
        ({ name, look, value }) =>
          value(row) > 0 && (
            <span
              key={name}
              style={{ width: `${((value(row) / most) * 100).toFixed(1)}%` }}
              className={clsx("min-w-0.5 bg-current", look)}
            />
          ),
      )}
    </span>
  );
}
