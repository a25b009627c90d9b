/** When a model counts as failing, and when it has recovered. Times are in milliseconds. */
import { millisecondsInMinute } from "date-fns/constants";
import { chanceOfAtLeast } from "./chance";
import { slotOf, startOfMemory, startOfNow } from "./periods";

export interface Counts {
  /** Those that completed or failed. */
  jobs: number;
  failed: number;
}

/** The jobs that ended in one slot, or in all the slots since one. */
export interface Stretch extends Counts {
  start: number;
}

export interface Track {
  /** Those that have jobs, the newest first. */
  slots: Stretch[];
  usual: Counts;
  /** Its latest `model_failing` alert. */
  alert?: { startedAt: number; clearedAt: number | null };
}

export const FEWEST_JOBS = 10;
export const FEWEST_USUAL_JOBS = 20;
const FEWEST_FAILURES = FEWEST_JOBS / 2 + 1;
/** Longer than a burst of one customer's bad requests. */
const SHORTEST_STRETCH_MS = millisecondsInMinute;
/** Stands in for the usual rate of a model that has none. */
const ASSUMED_RATE = 0.25;
/**
 * How often luck alone may start or end an alert in a quarter of an hour. Each job is one more
 * occasion for luck, so these are shared out among the jobs.
 */
const LUCKY_STARTS = 3e-6;
const LUCKY_ENDS = 0.01;
const COMPLETIONS_AFTER_A_LULL = 3;

const NO_JOBS: Counts = { jobs: 0, failed: 0 };

export const isMostlyFailing = ({ jobs, failed }: Counts) => jobs >= FEWEST_JOBS && failed > jobs / 2;

/** Never zero, or one failure would be a miracle. Null if too little is known, or if it would excuse an outage. */
export function usualRate({ jobs, failed }: Counts): number | null {
  return jobs >= FEWEST_USUAL_JOBS && failed < jobs / 2 ? (failed + 1) / (jobs + 2) : null;
}

/** Each stretch that ends now, begins at `since` or later, and takes in the last minute. The shortest comes first. */
function stretches(slots: Stretch[], since: number, now: number): Stretch[] {
  const found: Stretch[] = [];
  let [jobs, failed] = [0, 0];
  for (const slot of slots) {
    if (slot.start < since) break;
    jobs += slot.jobs;
    failed += slot.failed;
    if (slot.start >= now - SHORTEST_STRETCH_MS) found.pop();
    found.push({ start: slot.start, jobs, failed });
  }
  return found;
}

export const countsSince = (slots: Stretch[], since: number, now: number): Counts =>
  stretches(slots, since, now).at(-1) ?? NO_JOBS;

export const hasJustRecovered = ({ alert }: Track, now: number) => (alert?.clearedAt ?? 0) > startOfNow(now);

function isOutageStarting(track: Track, now: number): boolean {
  // The failures of an alert that has cleared must not start another.
  const candidates = stretches(track.slots, Math.max(startOfNow(now), track.alert?.clearedAt ?? 0), now);
  const whole = candidates.at(-1) ?? NO_JOBS;
  const rate = usualRate(track.usual);
  const isNew = rate === null && !hasJustRecovered(track, now);
  if (isMostlyFailing(whole) && (isNew || whole.failed === whole.jobs)) return true;
  return candidates.some(
    (stretch) =>
      isMostlyFailing(stretch) &&
      chanceOfAtLeast(stretch.failed, stretch.jobs, rate ?? ASSUMED_RATE) < LUCKY_STARTS / whole.jobs,
  );
}

/** The usual rate plays no part, so an outage cannot end by becoming usual. Nor does a short silence end one. */
function isOutageOver(slots: Stretch[], startedAt: number, now: number): boolean {
  const since = (start: number) => stretches(slots, start, now);
  const remembered = since(startOfMemory(now));
  if ((remembered.at(-1)?.failed ?? 0) < FEWEST_FAILURES) return true;

  const present = countsSince(slots, startOfNow(now), now);
  const sinceLastFailure = remembered.findLast(({ failed }) => failed === 0) ?? NO_JOBS;
  if (present.failed === 0 && sinceLastFailure.jobs >= COMPLETIONS_AFTER_A_LULL) return true;

  const luck = LUCKY_ENDS / Math.max(present.jobs, FEWEST_JOBS);
  return since(slotOf(startedAt)).some(
    ({ jobs, failed }) => chanceOfAtLeast(jobs - failed, jobs, 0.5) < luck,
  );
}

/** Whether the model should have an open alert. */
export function isFailing(track: Track, now: number): boolean {
  const { slots, alert } = track;
  if (alert?.clearedAt !== null) return isOutageStarting(track, now);
  // A busy model's first jobs after the alert can be good by luck.
  const isEarly = now - alert.startedAt < SHORTEST_STRETCH_MS;
  return (isEarly && isOutageStarting(track, now)) || !isOutageOver(slots, alert.startedAt, now);
}

/** The part of the last 15 minutes that shows an outage best. Undefined if no job ended in them. */
export function worstStretch(slots: Stretch[], now: number): Stretch | undefined {
  const candidates = stretches(slots, startOfNow(now), now);
  const excess = ({ jobs, failed }: Counts) => failed - (jobs - failed);
  return candidates.filter(isMostlyFailing).sort((a, b) => excess(b) - excess(a))[0] ?? candidates.at(-1);
}
