import { Claim } from "@/lib/work/claim";
import { type RunKind, runs } from "@/lib/work/runs";
import type { Work } from "@/lib/work/work";

/** A claim that no engine gave, and that lasts as long as `isActive` says. */
export function claimOn(key: string | number, isActive = () => true): Claim {
  const claim = new Claim(String(key), async () => isActive());
  claim.confirm(performance.now() + 600_000);
  return claim;
}

/** Does what is due of one kind of work, without the engine, so that a test decides when it happens. */
export async function doDue(work: Work): Promise<void> {
  const keys = (await work.dueKeys?.()) ?? [""];
  await Promise.all(keys.map((key) => work.run(claimOn(key))));
}

export const advanceRun = (id: string, kinds: RunKind[]) => runs(kinds).run(claimOn(id));
