import { isFailing, type Stretch, type Track } from "@/lib/health/outage";
import { slotOf, startOfNow } from "@/lib/health/periods";

export const [SECOND, MINUTE, HOUR, DAY] = [1_000, 60_000, 3_600_000, 86_400_000];
export const CHECK_EVERY_MS = 10 * SECOND;

/** Mulberry32: the same numbers for the same seed. */
export function seededRandom(seed: number): () => number {
  let state = seed;
  return () => {
    state = (state + 0x6d2b79f5) | 0;
    let mixed = Math.imul(state ^ (state >>> 15), 1 | state);
    mixed = (mixed + Math.imul(mixed ^ (mixed >>> 7), 61 | mixed)) ^ mixed;
    return ((mixed ^ (mixed >>> 14)) >>> 0) / 2 ** 32;
  };
}

/** One model, whose jobs end at random moments and are judged every ten seconds. It starts with no history. */
export class SimulatedModel {
  now = Date.UTC(2027, 0, 1);
  readonly track: Track = { slots: [], usual: { jobs: 0, failed: 0 } };
  readonly alerts: NonNullable<Track["alert"]>[] = [];
  private readonly random: () => number;

  constructor(
    private readonly perMinute: number,
    seed: number,
  ) {
    this.random = seededRandom(seed);
  }

  run(forMs: number, failureRate: number): this {
    for (const end = this.now + forMs; this.now < end; ) {
      const gap = () => (-Math.log(1 - this.random()) * MINUTE) / this.perMinute;
      for (let at = this.now + gap(); at < this.now + CHECK_EVERY_MS; at += gap()) {
        this.add(slotOf(Math.floor(at)), Number(this.random() < failureRate));
      }
      this.now += CHECK_EVERY_MS;
      this.age();
      this.review();
    }
    return this;
  }

  private add(start: number, failed: number): void {
    const { slots } = this.track;
    if (slots[0]?.start !== start) slots.unshift({ start, jobs: 0, failed: 0 });
    slots[0]!.jobs++;
    slots[0]!.failed += failed;
  }

  /** As the database does: an outage's jobs never become usual, and its latest are kept. */
  private age(): void {
    const { slots, usual, alert } = this.track;
    const kept = alert?.clearedAt === null ? 100 : 0;
    while (slots.length > kept && slots.at(-1)!.start < startOfNow(this.now)) {
      const { start, jobs, failed } = slots.pop() as Stretch;
      if (alert && start <= (alert.clearedAt ?? start)) continue;
      usual.jobs += jobs;
      usual.failed += failed;
    }
  }

  private review(): void {
    const { track, now } = this;
    const open = track.alert?.clearedAt === null ? track.alert : undefined;
    if (isFailing(track, now) === Boolean(open)) return;
    if (open) {
      open.clearedAt = now;
    } else {
      track.alert = { startedAt: now, clearedAt: null };
      this.alerts.push(track.alert);
    }
  }
}
