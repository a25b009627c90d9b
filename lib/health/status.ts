import { chanceOfAtLeast } from "./chance";
import { countSlowerThan, countsOf, countTimed, type EndingGroup, percentile } from "./figures";
import {
  type Counts,
  countsSince,
  FEWEST_JOBS,
  FEWEST_USUAL_JOBS,
  hasJustRecovered,
  isFailing,
  isMostlyFailing,
  type Track,
  usualRate,
} from "./outage";
import type { Status } from "./schemas";

export interface Endings {
  now: EndingGroup[];
  usual: EndingGroup[];
}

/** These wake nobody, so they take far less proof than an alert. */
const UNLIKELY = 0.001;
const FEWEST_ODD_JOBS = 3;
/** With thousands of jobs, even a change that nobody would notice is beyond chance. */
const NOTICEABLE_FACTOR = 1.5;
const NOTICEABLE_SECONDS = 1;

const isBeyondChance = (odd: number, jobs: number, rate: number) =>
  odd >= FEWEST_ODD_JOBS && chanceOfAtLeast(odd, jobs, rate) < UNLIKELY;

function hasMoreFailures(now: Counts, usual: Counts): boolean {
  if (isMostlyFailing(now)) return true;
  const rate = usualRate(usual);
  if (rate === null) return false;
  return now.failed >= now.jobs * rate * NOTICEABLE_FACTOR && isBeyondChance(now.failed, now.jobs, rate);
}

export function isSlow({ now, usual }: Endings): boolean {
  if (countTimed(usual) < FEWEST_USUAL_JOBS) return false;
  return [50, 95].some((percent) => {
    const [is, was] = [percentile(now, percent), percentile(usual, percent)];
    if (!is || !was) return false;
    return (
      is.seconds >= Math.max(was.seconds * NOTICEABLE_FACTOR, was.seconds + NOTICEABLE_SECONDS) &&
      isBeyondChance(countSlowerThan(now, was.upToSeconds), countTimed(now), 1 - percent / 100)
    );
  });
}

/** Of a model that is not failing. Its alert may have yet to be cleared. */
function hasStayedRecovered(track: Track, now: number): boolean {
  const clearedAt = track.alert?.clearedAt;
  if (clearedAt === null) return true;
  if (!clearedAt || !hasJustRecovered(track, now)) return false;
  const { jobs, failed } = countsSince(track.slots, clearedAt, now);
  return failed < FEWEST_ODD_JOBS || failed <= jobs / 2;
}

export function statusOf(track: Track, endings: Endings, now: number): Status {
  const counts = countsOf(endings.now);
  if (isFailing(track, now)) return "failing";
  if (counts.jobs === 0) return "idle";
  if (counts.failed > 0 && hasStayedRecovered(track, now)) return "recovered";
  if (hasMoreFailures(counts, track.usual)) return "more_failures";
  if (isSlow(endings)) return "slow";
  if (counts.jobs < FEWEST_JOBS) return "few_jobs";
  return track.usual.jobs < FEWEST_USUAL_JOBS ? "new" : "normal";
}
