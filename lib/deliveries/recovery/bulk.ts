import { startBulkRun } from "@/lib/bulk/runs";
import type { BulkRunView } from "@/lib/bulk/schemas";
import { batchGate } from "@/lib/ingest/arrival";
import { requireSource } from "@/lib/sources/cache";
import type { RunKind } from "@/lib/work/runs";
import { type Recovery, recoverySchema } from "../schemas";
import { countCandidates, nextCandidates } from "./candidates";
import { isReplacement, type Replacement, rejudgeAll } from "./rejudge";
import { replaceDeliveries } from "./replace";

const BATCH = { limit: 1_000, bytes: 4 * 1024 * 1024 };

function tally(results: string[]): Record<string, number> {
  const tallies: Record<string, number> = {};
  for (const result of results) tallies[result] = (tallies[result] ?? 0) + 1;
  return tallies;
}

/** Splits arrivals into batches that can each be stored by one statement, keeping each job's in order. */
function* gatedBatches(replacements: Replacement[]): Generator<Replacement[]> {
  for (let waiting = replacements; waiting.length > 0; ) {
    const batch = new Set(waiting.filter(batchGate()));
    yield [...batch];
    waiting = waiting.filter((replacement) => !batch.has(replacement));
  }
}

/** The filter is a `Recovery` as JSON; the cursor is the id of the last delivery that was judged. */
export const recoveryKind: RunKind<unknown, string> = {
  name: "recover",
  async step({ filter: saved, cursor, createdAt, save }) {
    const { takeInAt, ...filter } = recoverySchema.parse(saved);
    const to = new Date(Math.min(createdAt.getTime() + 1, filter.to?.getTime() ?? Number.POSITIVE_INFINITY));
    const candidates = await nextCandidates({ ...filter, to }, { order: "oldest", after: cursor, ...BATCH });
    const results = await rejudgeAll(candidates, takeInAt);

    // One transaction each: a second statement would take its locks out of order, and could deadlock ingest.
    for (const batch of gatedBatches(results.filter(isReplacement))) {
      await replaceDeliveries(batch, async (verdicts, client) => {
        const tallies = { ...tally(verdicts), gone_meanwhile: batch.length - verdicts.length };
        await save({ cursor, tallies, finished: false }, client);
      });
    }
    return save({
      cursor: candidates.at(-1)?.id ?? cursor,
      tallies: tally(
        results.filter((result) => !isReplacement(result)).map(({ old }) => `still_${old.verdict}`),
      ),
      finished: candidates.length === 0,
    });
  },
};

export async function startRecovery(recovery: Recovery, requestedBy: string): Promise<BulkRunView> {
  const { takeInAt, source } = recovery;
  const label =
    takeInAt === undefined
      ? `Recover deliveries${source ? ` to ${source.join(", ")}` : ""}`
      : `Accept deliveries into ${(await requireSource(takeInAt)).slug}`;
  const filter = JSON.parse(JSON.stringify(recovery));
  return startBulkRun(recoveryKind, { filter, total: await countCandidates(recovery), label, requestedBy });
}
