import { formatCount, plural } from "@/components/ui/format";
import { Card } from "@/components/ui/layout";
import type { UsageFigures } from "@/lib/usage/schemas";
import { figureText } from "./figures";

export function UsageTotals({ total }: { total: UsageFigures }) {
  const figures = [
    ["Cost", figureText("cost", total), `Reported by providers for ${plural(total.costKnown, "job")}`],
    [
      "Estimate",
      figureText("estimate", total),
      `From your prices or app for ${plural(total.costEstimated, "job")}`,
    ],
    [
      "Cost unknown",
      plural(total.costUnknown, "job"),
      total.costUnknown > 0 ? "Left out of both amounts" : "Every job has a cost or an estimate",
    ],
    [
      "Jobs",
      formatCount(total.jobs),
      `${formatCount(total.completed)} completed, ${formatCount(total.failed)} failed`,
    ],
  ];
  return (
    <section aria-label="Totals" className="grid grid-cols-2 gap-3 lg:grid-cols-4">
      {figures.map(([name, value, note]) => (
        <Card key={name} className="flex flex-col gap-1 max-sm:p-3">
          <p className="text-muted">{name}</p>
          <p className="wrap-anywhere font-semibold text-lg tabular-nums tracking-tight sm:text-2xl">
            {value}
          </p>
          <p className="text-muted text-xs">{note}</p>
        </Card>
      ))}
    </section>
  );
}
