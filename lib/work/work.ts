import type { Claim } from "./claim";

/**
 * One kind of background work. What is due stays in the feature's own tables, so a lost wake-up or a killed
 * process loses nothing. Each key is worked on by one instance at a time.
 */
export interface Work {
  name: string;
  /** The pause between looks for due keys. */
  everyMs: number;
  /** Every worker asks this, so keep it cheap. Without it, the work runs once in each period, on one of them. */
  dueKeys?(): Promise<(string | number)[]>;
  run(claim: Claim): Promise<unknown>;
}
