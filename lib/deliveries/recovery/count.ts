import type { Recovery, RecoveryCount } from "../schemas";
import { countCandidates, nextCandidates } from "./candidates";
import { isReplacement, rejudgeAll } from "./rejudge";

const MAX_BATCHES = 3;

/** What recovery would do, tried on the newest matches only, so that the answer comes at once. */
export async function countRecovery({ takeInAt, ...filter }: Recovery): Promise<RecoveryCount> {
  const count = { checked: 0, recoverable: 0 };
  let after: string | undefined;
  for (let batches = 0; batches < MAX_BATCHES; batches++) {
    const batch = await nextCandidates(filter, { order: "newest", after });
    count.checked += batch.length;
    count.recoverable += (await rejudgeAll(batch, takeInAt)).filter(isReplacement).length;
    after = batch.at(-1)?.id;
    if (!after) return { matching: count.checked, ...count };
  }
  return { matching: await countCandidates(filter), ...count };
}
