import type { Query } from "@/components/ui/api";
import { Count, Stat, Stats } from "@/components/ui/figures";
import { formatCount, plural } from "@/components/ui/format";
import { Hint } from "@/components/ui/hint";
import { useFormatTime } from "@/components/ui/relative-time";
import { RowsLink } from "@/components/ui/rows-link";
import { Amount, ExactSpend } from "@/components/usage/amount";
import { estimateNote, knownSpend } from "@/components/usage/figures";
import { formatShare } from "@/lib/health/words";
import type { Tally } from "@/lib/overview/schemas";
import { spendingOf } from "./spending";

export function Headline({ total, query }: { total: Tally; query: Query & { from: string } }) {
  const formatTime = useFormatTime();
  const spending = spendingOf(total);
  const { costUnknown } = spending;
  const count = (outcome: "pending" | "completed" | "canceled") => (
    <RowsLink query={{ ...query, outcome }}>
      {formatCount(total[outcome])} {outcome}
    </RowsLink>
  );
  return (
    <Stats label="Totals">
      <Stat
        name={
          <>
            Jobs{" "}
            <Hint about="the jobs counted">Jobs since {formatTime(query.from)}. Test jobs do not count.</Hint>
          </>
        }
        note={total.pending > 0 ? <>including {count("pending")}</> : "none pending"}
      >
        <RowsLink query={query}>
          <Count value={total.jobs} />
        </RowsLink>
      </Stat>
      <Stat
        name={
          <>
            Success rate{" "}
            <Hint about="the rate">Of the jobs that completed or failed, the share that completed.</Hint>
          </>
        }
        note={count("completed")}
      >
        {total.successRate === null ? "–" : formatShare(total.successRate, 1)}
      </Stat>
      <Stat name="Failed" note={total.canceled > 0 ? <>plus {count("canceled")}</> : "none canceled"}>
        <RowsLink query={{ ...query, outcome: "failed" }}>
          <Count value={total.failed} />
        </RowsLink>
      </Stat>
      <Stat
        name={
          <>
            Spend <ExactSpend about="spend" spending={spending} />
          </>
        }
        note={
          <span className="flex flex-col items-start">
            {estimateNote(spending)}
            {costUnknown > 0 && (
              // The list cannot tell an estimated cost from an unknown one, so where there are both this leads to Usage.
              <RowsLink
                query={{ ...query, hasCost: false }}
                page={total.costEstimated > 0 ? "/usage" : "/jobs"}
              >
                cost unknown for {plural(costUnknown, "job")}
              </RowsLink>
            )}
            {total.jobs > 0 && total.unknownCost === 0 && "reported by providers"}
          </span>
        }
      >
        <RowsLink query={query} page="/usage">
          {total.jobs > 0 ? <Amount usd={knownSpend(spending)} none="Unknown" /> : "–"}
        </RowsLink>
      </Stat>
    </Stats>
  );
}
