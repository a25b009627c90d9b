import type { DeliveryFilter, Recovery, RecoveryCount } from "../schemas";
import type { StoredDelivery } from "../stored";
import { countCandidates, nextCandidates } from "./candidates";
import { isReplacement, rejudgeAll } from "./rejudge";

const SAMPLE = { limit: 250, bytes: 4 * 1024 * 1024 };
const SLICES = 5;
const SLICE = { limit: SAMPLE.limit / SLICES, bytes: Math.floor(SAMPLE.bytes / SLICES) };

/** Slices from the first arrival to the last, even in time, so that a burst of junk cannot hide the rest. */
async function spreadSample(filter: DeliveryFilter): Promise<StoredDelivery[]> {
  const oldest = await nextCandidates(filter, { order: "oldest", ...SLICE });
  const newest = await nextCandidates(filter, { order: "newest", ...SLICE });
  const sample = [...oldest, ...newest];
  const start = oldest[0]?.receivedAt.getTime() ?? 0;
  const span = (newest[0]?.receivedAt.getTime() ?? start) - start;
  const hasRoom = () => sample.reduce((sum, { storedSize }) => sum + (storedSize ?? 0), 0) < SAMPLE.bytes;
  for (let slice = 1; slice < SLICES - 1 && hasRoom(); slice++) {
    const from = new Date(start + (span * slice) / (SLICES - 1));
    sample.push(...(await nextCandidates({ ...filter, from }, { order: "oldest", ...SLICE })));
  }
  return [...new Map(sample.map((delivery) => [delivery.id, delivery])).values()];
}

/** What recovery would do. Of many matches only a sample is tried, so that the answer comes at once. */
export async function countRecovery({ takeInAt, ...filter }: Recovery): Promise<RecoveryCount> {
  const matching = await countCandidates(filter);
  const checked = await (matching > SAMPLE.limit
    ? spreadSample(filter)
    : nextCandidates(filter, { order: "newest", ...SAMPLE }));
  return {
    matching: Math.max(matching, checked.length),
    checked: checked.length,
    recoverable: (await rejudgeAll(checked, takeInAt)).filter(isReplacement).length,
  };
}
