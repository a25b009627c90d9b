import { errorMessage } from "@/lib/common/errors";
import { log } from "@/lib/common/log";

/**
 * Bounded work for each source, which nobody waits for, so that a slow source holds up no other. What
 * is under way is leased in the database; losing these promises loses nothing.
 */
export class Lanes {
  private readonly running = new Map<number, Set<Promise<void>>>();

  constructor(
    private readonly name: string,
    private readonly perSource: number,
  ) {}

  /** Does nothing if all of the source's lanes are busy. */
  start(sourceId: number, work: () => Promise<void>): void {
    const lanes = this.running.get(sourceId) ?? new Set();
    this.running.set(sourceId, lanes);
    if (lanes.size >= this.perSource) return;
    const lane: Promise<void> = work()
      .catch((error) =>
        log().warn({ sourceId, cause: errorMessage(error) }, `${this.name} failed, and will resume`),
      )
      .finally(() => lanes.delete(lane));
    lanes.add(lane);
  }

  async idle(): Promise<void> {
    const all = () => [...this.running.values()].flatMap((lanes) => [...lanes]);
    while (all().length > 0) await Promise.all(all());
  }
}
