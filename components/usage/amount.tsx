import clsx from "clsx";
import { formatExactUsd, plural } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { formatCents, type Spending } from "./figures";

/** In cents, as its neighbours are, with every digit in its tooltip. `none` stands for an amount that is not known. */
export function Amount({
  usd,
  none = "–",
  isExact,
}: {
  usd: number | null;
  none?: string;
  isExact?: boolean;
}) {
  if (usd === null) return <span className="font-normal text-muted">{none}</span>;
  const [exact, rounded] = [formatExactUsd(usd), formatCents(usd)];
  return (
    <span
      title={isExact || exact === rounded ? undefined : exact}
      className={clsx("whitespace-nowrap tabular-nums", usd === 0 && "text-muted")}
    >
      {isExact ? exact : rounded}
    </span>
  );
}

/** What a total is made of, to the last digit. */
export function ExactSpend({ about, spending }: { about: string; spending: Spending }) {
  const { costUsd, costKnown, estimatedUsd, costEstimated, costUnknown } = spending;
  const lines = [
    costKnown > 0 &&
      `Providers reported a cost of ${formatExactUsd(costUsd)} for ${plural(costKnown, "job")}.`,
    costEstimated > 0 &&
      `Your prices or your app estimate ${formatExactUsd(estimatedUsd)} for ${plural(costEstimated, "job")}.`,
    costUnknown > 0 && `The total leaves out ${plural(costUnknown, "job")} with no cost or estimate.`,
  ];
  return <Hint about={about}>{lines.filter(Boolean).join(" ") || "There are no jobs to add up."}</Hint>;
}
