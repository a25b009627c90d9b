import { periodRange } from "@/lib/usage/calendar";
import { savedSpendLimit, spendAgainst } from "@/lib/usage/spend-limit";
import { DAY_MS, type Finding } from "./finding";

const usd = (amount: number) =>
  amount.toLocaleString("en-US", { style: "currency", currency: "USD", maximumFractionDigits: 4 });

export async function spendFindings(now: number): Promise<Finding[]> {
  const limit = await savedSpendLimit();
  if (!limit.dailyUsd) return [];
  const { timeZone, today } = await spendAgainst(limit, now);
  const { day, costUsd, estimatedUsd, costUnknown, isOver } = today;
  if (!isOver) return [];
  const { from, to } = periodRange(day, timeZone);
  const unknown = `${costUnknown.toLocaleString("en-US")} ${costUnknown === 1 ? "job" : "jobs"}`;
  return [
    {
      kind: "spend_over_limit",
      // Each day has an alert of its own, so yesterday's cannot silence today's.
      subjectId: Date.parse(day) / DAY_MS,
      starts: true,
      title: `Spend on ${day} is over the daily limit of ${usd(limit.dailyUsd.toNumber())}`,
      detail: [
        `Since midnight in ${timeZone}: ${usd(costUsd)} in reported costs and ${usd(estimatedUsd)} in estimates.`,
        ...(costUnknown > 0 ? [`That leaves out ${unknown} of unknown cost.`] : []),
      ].join(" "),
      path: `/usage?${new URLSearchParams({ from: from.toISOString(), to: to.toISOString() })}`,
    },
  ];
}
