import { Count, Stat, Stats } from "@/components/ui/figures";
import { formatCount, plural } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import type { UsageFigures } from "@/lib/usage/schemas";
import { Amount, ExactSpend } from "./amount";
import { COLUMNS } from "./figures";

export function UsageTotals({ total, isExact }: { total: UsageFigures; isExact: boolean }) {
  const amount = (name: "spend" | "cost" | "estimate") => (
    <Amount usd={COLUMNS[name].value(total)} isExact={isExact} />
  );
  return (
    <Stats label="Totals">
      <Stat
        name={
          <>
            Cost + estimate <ExactSpend about="the total" spending={total} />
          </>
        }
        note={
          total.costUnknown > 0
            ? `leaves out ${plural(total.costUnknown, "job")} of unknown cost`
            : "for every job"
        }
      >
        {amount("spend")}
      </Stat>
      <Stat
        name={
          <>
            Cost <Hint about="cost">What providers say that they charged.</Hint>
          </>
        }
        note={`for ${plural(total.costKnown, "job")}`}
      >
        {amount("cost")}
      </Stat>
      <Stat
        name={
          <>
            Estimate{" "}
            <Hint about="estimates">
              From your prices or your app, for jobs whose provider reports no cost.
            </Hint>
          </>
        }
        note={`for ${plural(total.costEstimated, "job")}`}
      >
        {amount("estimate")}
      </Stat>
      <Stat name="Jobs" note={`${formatCount(total.failed)} failed`}>
        <Count value={total.jobs} />
      </Stat>
    </Stats>
  );
}
