import clsx from "clsx";
import type { ReactNode } from "react";
import { formatCount, formatExactUsd, formatUsd } from "./format";

/** A zero is muted, so that the eye finds the counts that matter. */
export const Count = ({ value }: { value: number }) => (
  <span className={clsx("tabular-nums", value === 0 && "text-muted")}>{formatCount(value)}</span>
);

/** A rounded amount, with every digit in its tooltip. */
export const Usd = ({ amount }: { amount: number }) => (
  <span
    title={formatExactUsd(amount)}
    className={clsx("whitespace-nowrap tabular-nums", amount === 0 && "text-muted")}
  >
    {formatUsd(amount)}
  </span>
);

/** A page's few headline figures in one strip; its children are `Stat`s. */
export function Stats({ label, children }: { label: string; children: ReactNode }) {
  return (
    <section
      aria-label={label}
      className="flex flex-wrap gap-px overflow-hidden rounded-lg border bg-line shadow-xs"
    >
      {children}
    </section>
  );
}

export function Stat({ name, note, children }: { name: ReactNode; note?: ReactNode; children: ReactNode }) {
  return (
    <div className="flex min-w-fit flex-1 basis-2/5 flex-col gap-0.5 bg-surface px-4 py-3 md:basis-0">
      <div className="flex items-center text-dense text-muted">{name}</div>
      <div className="font-semibold text-xl tabular-nums tracking-tight sm:text-2xl">{children}</div>
      {note && <div className="w-0 min-w-full text-muted text-xs">{note}</div>}
    </div>
  );
}
