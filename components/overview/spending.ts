import type { Spending } from "@/components/usage/figures";
import type { Tally } from "@/lib/overview/schemas";

/** The overview's figures under the names that usage gives them. */
export const spendingOf = (tally: Tally): Spending => ({
  jobs: tally.jobs,
  completed: tally.completed,
  failed: tally.failed,
  costUsd: tally.spendUsd ?? 0,
  estimatedUsd: tally.estimatedUsd ?? 0,
  costKnown: tally.jobs - tally.unknownCost,
  costEstimated: tally.costEstimated,
  costUnknown: tally.unknownCost - tally.costEstimated,
  unpriced: tally.unpriced,
});
